import { resolve } from "node:path";
import { createRepository, type InitSettings } from "../../init/init.ts";
import type { Options } from "../command.ts";
import { print, printable, printJson, shellWord } from "../terminal.ts";

/** `toolgate init`: makes a team's own policy repository. */
export async function init({ root, format, ...settings }: Options & InitSettings, dir: string): Promise<number> {
  const folder = resolve(root, dir);
  const { created, kept, dependency } = createRepository(folder, settings);
  if (format === "json") {
    printJson({ created, kept, dependency });
    return 0;
  }
  for (const path of created) print(`created ${path}`);
  for (const path of kept) print(`kept    ${path} (it was there already)`);
  print(printable(`The repository takes toolgate from ${dependency}.`));
  if (/^(file:|git\+file:)(?!vendor)/.test(dependency))
    print("That is a path on this machine. Before you push, change it to a git URL or a tarball in the repository.");
  print(
    `\nNext: name your teams in .github/CODEOWNERS, then\n  cd ${printable(shellWord(folder))} && npm install && npm start`,
  );
  return 0;
}
