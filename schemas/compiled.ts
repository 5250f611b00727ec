import type {
  AdminMode,
  Api,
  DataClass,
  DestinationKind,
  Effect,
  Enforcement,
  FallbackReach,
  LogMode,
  OutsideContentMode,
  WithholdingMode,
  Zone,
} from "./vocabulary.ts";

/**
 * The shape of `.toolgate/policy.json`. Everything is a sorted array, never an object keyed by a
 * user's name, so equal meaning gives equal bytes and no name can be mistaken for `__proto__`.
 */
export interface CompiledPolicy {
  format: (typeof COMPILED_FORMATS)[number];
  /** SHA-256 of everything else in this object. */
  revision: string;
  environment: string | null;
  log: LogMode;
  playground: boolean;
  fallbackReach: FallbackReach;
  disabledGroups: string[];
  tools: CompiledTool[];
  providers: CompiledProvider[];
  skills: CompiledSkill[];
  configurations: CompiledConfiguration[];
  servers: CompiledServer[];
  callers: CompiledCaller[];
  /** Format 2. Each configuration's `zone` and `approvedFor` already count it. */
  host?: CompiledHost;
  /** Format 2, as are the next two. */
  roles?: CompiledRole[];
  rules?: CompiledRule[];
  knownDestinations?: KnownDestinations;
}

/**
 * Format 2 adds the optional fields that are marked so. A project that uses none of their keys is still written as
 * format 1; any other is format 2, so that an older gate refuses it and never ignores a rule.
 */
export const COMPILED_FORMATS = [1, 2] as const;

/** A tool of the catalog, with its group's values and the policy's switch filled in. */
export interface CompiledTool {
  name: string;
  group: string;
  dataClass: DataClass;
  /** The tool's own and its group's. */
  labels: string[];
  requiresAdmin: boolean;
  /** The tool's own switch. Its group's is in `disabledGroups`. */
  enabled: boolean;
  description?: string;
  mcp?: { server: string; name: string; pin?: string };
  /** Format 2. */
  aliases?: string[];
  /** Format 2. The tool's own, or else its group's. */
  verbatim?: true;
  /** Format 2, as are the next three. Absent: true. */
  sideEffects?: false;
  outsideContent?: false;
  destinations?: CompiledDestination[];
  /** The policy's entry for the tool, or else for its group. Absent: the configuration's. */
  afterOutsideContent?: OutsideContentMode;
}

/** A service that runs models. */
export interface CompiledProvider {
  name: string;
  zone: Zone;
  approvedFor: string[];
  /** Format 2. Where the model proxy reaches it. */
  upstream?: CompiledUpstream & { apis: Api[] };
}

/** The gate's own host. */
export type CompiledHost = Pick<CompiledProvider, "zone" | "approvedFor">;

/** How a provider or an MCP server is reached. */
export interface CompiledUpstream {
  url: string;
  /** Header names in lower case, each with the name of a Worker secret. */
  headers: { name: string; secret: string }[];
  /** In seconds. */
  timeout: number;
}

/** A skill that has a list. One without has no opinion, so it is not compiled. */
interface CompiledSkill {
  name: string;
  allowedTools: string[];
}

/** A provider with its fallbacks, and the tools that are allowed there. */
export interface CompiledConfiguration {
  name: string;
  provider: string;
  /** Sorted, unless there is a `model`: the proxy tries them in the order in which they were written. */
  fallbacks: string[];
  /** The worst zone that a run can reach. */
  zone: Zone;
  /** The labels that every provider within reach is approved for. */
  approvedFor: string[];
  enforcement: Enforcement;
  /** Empty means no restriction. */
  allowedGroups: string[];
  skills: string[];
  /** Format 2. Absent: remove. */
  onWithheld?: WithholdingMode;
  /** Format 2. */
  passTypes?: string[];
  /** Format 2. Absent: allow. */
  afterOutsideContent?: OutsideContentMode;
  /** Format 2. Absent: true. */
  trustPrompts?: false;
  /** Format 2, as are the next two. */
  model?: string;
  /** In the order in which they are tried. */
  guardedFallbacks?: string[];
  passFields?: string[];
}

/** A program that may ask the gate. */
export interface CompiledCaller {
  name: string;
  keys: { name: string; hash: string }[];
  tokens: CompiledToken[];
  configurations: "*" | string[];
  admin: AdminMode;
  operator: boolean;
  /** Format 2. The roles that its users always hold, and those that it may say they hold. */
  roles?: string[];
  assertRoles?: "*" | string[];
}

/** One kind of OAuth token that counts as a caller. */
export interface CompiledToken {
  name: string;
  issuer: string;
  audience: string[];
  jwks: string;
  claims: { name: string; value: string }[];
  /** Empty means that no token makes an admin. */
  adminClaims: { name: string; value: string }[];
  /** Format 2. A token with all of an entry's claims holds that role. */
  roleClaims?: { role: string; claims: { name: string; value: string }[] }[];
}

/** An MCP server behind the gateway. */
export interface CompiledServer extends CompiledUpstream {
  name: string;
  fence: boolean;
}

/** An argument that says where a call sends data. */
export interface CompiledDestination {
  argument: string;
  kind: DestinationKind;
}

/** Where a call may send data after outside content, without anyone having named the place. */
export interface KnownDestinations {
  mailDomains: string[];
  hosts: string[];
  values: { argument: string; values: string[] }[];
}

/** A role's own grants. */
export interface CompiledRole {
  name: string;
  extends: string[];
  groups: string[];
  tools: string[];
}

/** A rule. A key of its selector that is absent matches all. */
export interface CompiledRule {
  name: string;
  effect: Effect;
  tools?: string[];
  groups?: string[];
  configurations?: string[];
  /** Absent if the rule always applies, also where its `unless` could never hold. */
  unless?: CompiledMatchers[];
  exceptRoles: string[];
  enforcement: Enforcement;
}

/** The matchers of one argument. Folders are resolved, and hosts and domains are in lower case. */
export interface CompiledMatchers {
  argument: string;
  optional?: true;
  oneOf?: string[];
  min?: number;
  max?: number;
  under?: string[];
  like?: string[];
  never?: string[];
  hosts?: string[];
  mailDomains?: string[];
}
