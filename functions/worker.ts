import compiled from "../.toolgate/policy.json" with { type: "json" };
import { createWorker } from "./http/index.ts";

export default createWorker(compiled);
