import { fromNpm, requirePeer } from "./install.ts";
import { conditionOf, type Facts, keyed, type Library } from "./peer.ts";

interface Enforcer {
  enforceSync(...request: unknown[]): boolean;
}

interface Casbin {
  newModelFromString(text: string): unknown;
  newEnforcer(model: unknown): Promise<Enforcer>;
}

/** A matcher over attributes, with no policy rows: casbin would evaluate the matcher once for each row. */
function model(matcher: string): string {
  return `[request_definition]
r = admin, tool, lists
[policy_definition]
p = unused
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = ${matcher}`;
}

export async function casbin({ tools, configurations }: Facts): Promise<Library> {
  const version = fromNpm("casbin");
  const { newEnforcer, newModelFromString }: Casbin = requirePeer("casbin");
  const enforcers = new Map<string, Enforcer>();
  for (const [name, facts] of Object.entries(configurations)) {
    // casbin recognises "r." after a space, but not straight after a bracket.
    const matcher = conditionOf(facts, "r.tool", "r.admin", (value, _, list) => `r.lists.${list}[ ${value} ] == true`);
    enforcers.set(name, await newEnforcer(newModelFromString(model(matcher))));
  }
  return {
    name: `casbin ${version}`,
    prepare({ configuration, tool, user }) {
      const enforcer = enforcers.get(configuration) as Enforcer;
      const [attributes, facts] = [tools[tool], configurations[configuration]];
      const lists = { groups: keyed(facts?.groups), tools: keyed(facts?.tools) };
      return () => enforcer.enforceSync(user.admin, attributes, lists);
    },
  };
}
