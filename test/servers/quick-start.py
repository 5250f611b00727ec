"""Runs the quick start's agent, and lets it go on: quick-start.py SAMPLE PASSWORD PAGE. Its last line is JSON."""

import json
import sys

from openai import BadRequestError

sample, password, page = sys.argv[1:]
agent = {}
exec(sample, agent)


def ask(model, messages):
    """Adds the model's reply to the conversation, and returns it."""
    reply = agent["client"].chat.completions.create(model=model, messages=messages, tools=agent["tools"])
    messages.append(reply.choices[0].message.to_dict(exclude_none=True))
    return messages[-1]


def use_tool(messages, result):
    """Has the local model call a tool, and returns its reply to the result."""
    (call,) = ask("desk", messages)["tool_calls"]
    messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    return ask("desk", messages)


seen = {"greeting": ask("cloud", [{"role": "user", "content": "Hello"}])}

wifi = agent["messages"]
seen["afterPassword"] = use_tool(wifi, password)
try:
    seen["passwordInCloud"] = ask("cloud", [*wifi, {"role": "user", "content": "Say it again."}])
except BadRequestError as error:
    seen["passwordInCloud"] = error.code

seen["afterPage"] = use_tool([{"role": "user", "content": "Find a supplier of boxes."}], page)
print(json.dumps(seen))
