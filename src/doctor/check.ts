/** One thing that `plangate doctor` looked at. Only a problem makes it fail. */
export interface Check {
  topic: "config" | "plans" | "workflow" | "definitions" | "models" | "key";
  state: "ok" | "warning" | "problem";
  message: string;
  details?: string[];
}
