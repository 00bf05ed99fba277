// Draws docs/images/comment.png from comment.md, which a test renders from the report in comment.json.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import MarkdownIt from "markdown-it";

const comment = new MarkdownIt({ html: true }).render(readFileSync("docs/images/comment.md", "utf8"));
const style = readFileSync("node_modules/github-markdown-css/github-markdown-light.css", "utf8");
const page = `<!doctype html><meta charset="utf-8"><style>${style}
body { margin: 8px }
.markdown-body { font-size: 14px; padding: 16px; border: 1px solid #d1d9e0; border-radius: 6px }
</style><article class="markdown-body">${comment}</article>
<script>document.title = document.body.offsetHeight + 16</script>`;

const folder = mkdtempSync(join(tmpdir(), "plangate-picture-"));
writeFileSync(join(folder, "comment.html"), page);
const browse = (height, ...flags) =>
  execFileSync(
    process.env.CHROME ?? "chromium",
    [
      ...[
        "--headless",
        "--hide-scrollbars",
        "--disable-background-networking",
        "--disable-component-update",
        "--no-first-run",
      ],
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ...[`--user-data-dir=${folder}/profile`, `--window-size=860,${height}`, ...flags],
      pathToFileURL(join(folder, "comment.html")).href,
    ],
    { encoding: "utf8", stdio: "pipe" },
  );
try {
  const [, height] = /<title>(\d+)/.exec(browse(600, "--dump-dom"));
  browse(height, "--force-device-scale-factor=1.5", `--screenshot=${resolve("docs/images/comment.png")}`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
