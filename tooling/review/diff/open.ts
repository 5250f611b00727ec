/** Opens the two sides of a diff, so that a catalog which reads a file by a relative path gets its own side's. */
import { realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { isFolder } from "../../compile/files.ts";
import { openProject } from "../../compile/project.ts";

/** Opens `side` from the folder that is to it what the current one is to `root`. From anywhere else, from `side` itself. */
export async function openSide(side: string, root: string, migrates = false): ReturnType<typeof openProject> {
  if (!isFolder(side) || !isFolder(root)) return openProject(side, migrates);
  const current = process.cwd();
  const way = relative(realpathSync(root), current);
  const steps = way.split(sep);
  const isInOrAbove = steps[0] !== ".." || steps.every((step) => step === "..");
  const mirrored = join(realpathSync(side), way);
  process.chdir(isInOrAbove && isFolder(mirrored) ? mirrored : side);
  try {
    return await openProject(side, migrates);
  } finally {
    process.chdir(current);
  }
}
