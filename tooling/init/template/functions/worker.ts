import { createWorker } from "toolgate/worker";
import compiled from "../.toolgate/policy.json" with { type: "json" };

export default createWorker(compiled);
