/** `npm run build`: the package, into `dist/`. */
import { execSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import "./page.ts";

rmSync("dist", { recursive: true, force: true });
execSync("tsc -p tsconfig.build.json", { stdio: "inherit" });
chmodSync("dist/tooling/cli/main.js", 0o755);
