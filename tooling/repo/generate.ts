/** `npm run generate` */
import { replaceFile } from "../compile/output.ts";
import { generatedFiles } from "./generated.ts";

for (const [path, content] of generatedFiles()) replaceFile(path, content);
