export function renderJson(report: object): string {
  // The same JSON, spelled so that a workflow's log finds no command in it.
  return `${JSON.stringify(report, null, 2).replaceAll("##[", "##\\u005b")}\n`;
}
