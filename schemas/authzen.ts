/** AuthZEN 1.0 bodies. Unknown fields are ignored, as that standard demands. */
import * as z from "zod/mini";

const subject = z.object({
  type: z.string(),
  id: z.string(),
  properties: z.optional(z.object({ admin: z.optional(z.boolean()) })),
});
const action = z.object({ name: z.string() });
const context = z.optional(
  z.object({ configuration: z.optional(z.string()), selection: z.optional(z.array(z.string())) }),
);

export const evaluationRequest = z.object({
  subject,
  action,
  resource: z.object({ type: z.string(), id: z.string() }),
  context,
});
export const searchRequest = z.object({ subject, action, resource: z.object({ type: z.string() }), context });

/** Each item is checked on its own, once the defaults beside `evaluations` are filled in. */
export const evaluationsRequest = z.object({
  evaluations: z.optional(z.array(z.unknown())),
  options: z.optional(
    z.object({
      evaluations_semantic: z.optional(z.enum(["execute_all", "deny_on_first_deny", "permit_on_first_permit"])),
    }),
  ),
});

export type SearchRequest = z.infer<typeof searchRequest>;
