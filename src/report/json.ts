export function renderJson(report: object): string {
  // Escapes `##[`, which the Actions runner would obey in a log. The JSON parses the same.
  return `${JSON.stringify(report, null, 2).replaceAll("##[", "##\\u005b")}\n`;
}
