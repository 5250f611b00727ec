import { measureCommand } from "../command.ts";
import { folderWith, projectFiles } from "../inputs.ts";
import { figure, heading, race } from "../report.ts";

const TESTS = `version: 2
invariants:
  secrets stay inside: { for: { dataClasses: secretAdjacent }, staysWithin: privateHosted }
  one stays local: { for: { configurations: configuration_0 }, staysWithin: local }
  a group is off: { for: { groups: group_4, roles: user }, expect: denied }
  nothing is only observed: { expect: [allowed, denied] }
`;

export async function review(): Promise<void> {
  heading("diff and test against build, with 2,000 tools and 500 configurations: whole commands");
  const project = (extra: object): string =>
    folderWith({ ...projectFiles(2_000, 500, extra), "policy/tests/t.yaml": TESTS });
  const root = project({});
  const toolgate =
    (...args: string[]) =>
    () =>
      measureCommand(root, ...args).milliseconds;
  const time = await race(3, {
    build: toolgate("build"),
    small: toolgate("diff", "--base-dir", project({ groups: {} })),
    large: toolgate("diff", "--base-dir", project({ enforcement: "observe" })),
    test: toolgate("test"),
  });
  figure("build", time.build, "ms");
  figure("diff, one group disabled", time.small / time.build, "×", { atMost: 3 });
  figure("diff, all switched to enforce", time.large / time.build, "×", { atMost: 3 });
  figure("test, four invariants", time.test / time.build, "×", { atMost: 3 });
}
