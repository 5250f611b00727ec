/** The playground's private routes. They serve its page alone, and may change in any release. */
import * as z from "zod/mini";

const view = { admin: z.boolean(), enforce: z.optional(z.boolean()) };

export const runRequest = z.strictObject({
  ...view,
  configuration: z.string(),
  selection: z.optional(z.array(z.string())),
});
export const explainRequest = z.strictObject({ ...view, configuration: z.string(), tool: z.string() });
export const matrixRequest = z.strictObject({ ...view, configurations: z.array(z.string()).check(z.maxLength(50)) });
export const trialRequest = z.strictObject({ text: z.string(), configuration: z.optional(z.string()) });
