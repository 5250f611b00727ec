/**
 * A language model of one layer, whose weights are computed so that it plays the scripts. It needs no download, and
 * the server's own template, tokenizer, parser of calls and streams all run as they do for a trained model.
 *
 * The model's state is a list of slots: a constant, one for each token of the scripts, and one for each script.
 * 1. The embedding sets the constant, and the slot of the last token.
 * 2. Attention finds the winning cue in the prompt, and sets the slot of its script.
 * 3. The feed-forward layer has a neuron for each step of each script. If both that script and the step's token are
 *    set, it raises the slot of the next token far above all others.
 * 4. The output picks the token whose slot is highest.
 */
import { readFileSync } from "node:fs";
import { encodeGguf } from "./gguf.ts";
import { END_OF_TURN, SCRIPTS, START_OF_TURN } from "./scripts.ts";

export const CONTEXT_LENGTH = 32_768;
const WIDTH = 128;

const scripts = Object.values(SCRIPTS);
const cues = scripts.map(({ cue }) => cue);

// Both templates end a prompt with a line break, so each script starts from there.
const steps = scripts.flatMap((script) => {
  const path = ["\n", ...script.pieces];
  const all = path.map((from, at) => ({ script, from, to: path[at + 1] ?? END_OF_TURN }));
  return all.filter(({ from }, at) => path.indexOf(from) === at);
});
const scripted = new Set([...cues, ...steps.flatMap(({ from, to }) => [from, to])]);

/** GPT-2's vocabulary writes a printable byte as itself, and the others as the characters from U+0100 on. */
const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const UNPRINTABLE = BYTES.filter((byte) => byte <= 32 || (byte >= 127 && byte <= 160) || byte === 173);
const spellByte = (byte) => String.fromCharCode(UNPRINTABLE.includes(byte) ? 256 + UNPRINTABLE.indexOf(byte) : byte);

/** The tokenizer finds these in any text. All other text takes one token for each byte, which makes counts exact. */
const CONTROL = [START_OF_TURN, END_OF_TURN];
const USER_DEFINED = ["<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>", "<think>", "</think>"];
const SPECIAL = new Set([...CONTROL, ...USER_DEFINED, ...cues]);
const spell = (text) => (SPECIAL.has(text) ? text : [...Buffer.from(text)].map(spellByte).join(""));

// llama.cpp demands at least one merge. This one joins two null bytes, which no test sends.
const MERGE = [spellByte(0), spellByte(0)];
const vocabulary = [...new Set([...BYTES.map(spellByte), MERGE.join(""), ...[...SPECIAL, ...scripted].map(spell)])];
const findToken = (text) => vocabulary.indexOf(spell(text));

/** Returns GGUF's number for a control token, a user-defined one or a normal one. */
function classifyToken(token) {
  if (CONTROL.includes(token)) return 3;
  return SPECIAL.has(token) ? 4 : 1;
}

function computeTensors() {
  const constant = Symbol("the constant");
  const slots = [constant, ...scripted, ...scripts];
  if (slots.length > WIDTH) throw new Error("The scripts have too many pieces. Double WIDTH.");
  const slot = (meaning) => slots.indexOf(meaning);
  const zeros = (rows, columns = WIDTH) => Array.from({ length: rows }, () => new Float32Array(columns));
  const ones = new Float32Array(WIDTH).fill(1);

  const embedding = zeros(vocabulary.length);
  const output = zeros(vocabulary.length);
  for (const row of embedding) row[slot(constant)] = 1;
  for (const text of scripted) {
    embedding[findToken(text)][slot(text)] = 1;
    output[findToken(text)][slot(text)] = 10;
  }

  // Positions rotate queries and keys. The last pair of dimensions turns too slowly to matter, so distance has no say.
  const steady = WIDTH - 2;
  const query = zeros(WIDTH);
  const key = zeros(WIDTH);
  const value = zeros(WIDTH);
  const attentionOutput = zeros(WIDTH);
  query[steady][slot(constant)] = 1;
  for (const [rank, script] of scripts.entries()) {
    key[steady][slot(script.cue)] = 4 * (rank + 1);
    // Normalising has scaled the cue's two slots up, and this brings the script's slot back to 1.
    value[rank][slot(script.cue)] = 1 / Math.sqrt(WIDTH / 2);
    attentionOutput[slot(script)][rank] = 1;
  }

  const gate = zeros(WIDTH);
  const up = zeros(WIDTH);
  const down = zeros(WIDTH);
  for (const [neuron, { script, from, to }] of steps.entries()) {
    // The sum is positive only if both slots are set.
    gate[neuron][slot(script)] = 2;
    gate[neuron][slot(from)] = 2;
    gate[neuron][slot(constant)] = -3;
    up[neuron][slot(constant)] = 1;
    down[slot(to)][neuron] = 1;
  }

  return {
    "token_embd.weight": embedding,
    "blk.0.attn_norm.weight": ones,
    "blk.0.attn_q.weight": query,
    "blk.0.attn_k.weight": key,
    "blk.0.attn_v.weight": value,
    "blk.0.attn_output.weight": attentionOutput,
    "blk.0.ffn_norm.weight": ones,
    "blk.0.ffn_gate.weight": gate,
    "blk.0.ffn_up.weight": up,
    "blk.0.ffn_down.weight": down,
    "output_norm.weight": ones,
    "output.weight": output,
  };
}

/** Returns the bytes of the model's file. */
export function generateModel() {
  const metadata = {
    "general.architecture": ["string", "llama"],
    "general.file_type": ["uint32", 0],
    "llama.block_count": ["uint32", 1],
    "llama.context_length": ["uint32", CONTEXT_LENGTH],
    "llama.embedding_length": ["uint32", WIDTH],
    "llama.feed_forward_length": ["uint32", WIDTH],
    "llama.attention.head_count": ["uint32", 1],
    "llama.attention.head_count_kv": ["uint32", 1],
    "llama.attention.layer_norm_rms_epsilon": ["float32", 1e-6],
    "llama.rope.dimension_count": ["uint32", WIDTH],
    "llama.rope.freq_base": ["float32", 1e9],
    "llama.vocab_size": ["uint32", vocabulary.length],
    "tokenizer.ggml.model": ["string", "gpt2"],
    "tokenizer.ggml.pre": ["string", "qwen2"],
    "tokenizer.ggml.tokens": ["string", vocabulary],
    "tokenizer.ggml.token_type": ["int32", vocabulary.map(classifyToken)],
    "tokenizer.ggml.merges": ["string", [MERGE.join(" ")]],
    "tokenizer.ggml.bos_token_id": ["uint32", findToken(START_OF_TURN)],
    "tokenizer.ggml.eos_token_id": ["uint32", findToken(END_OF_TURN)],
    "tokenizer.ggml.add_bos_token": ["bool", false],
    "tokenizer.chat_template": ["string", readFileSync(new URL("llama-server.jinja", import.meta.url), "utf8")],
  };
  return encodeGguf(metadata, computeTensors());
}
