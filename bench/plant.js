// Chooses targets with patterns of its own, not with plangate's parser, so that what the parser misses counts.
import { createHash } from "node:crypto";

const PATH = /`([\w.@()[\]-]+(?:\/[\w.@()[\]-]+)+\.\w+)(?::[\d,-]+)?`/g;
const CITATION = /([\w./()[\]-]+\.\w+)(?:`? \(?lines? |:)(\d+(?:[-–]\d+)?)/g;
const SYMBOL = String.raw`\`([A-Za-z_]\w{5,})(?:\([^\`]*\))?\``;
const SAID_TO_EXIST = new RegExp(
  String.raw`\b(?:existing|reuse|modify|extend) (?:the )?${SYMBOL}|${SYMBOL} (?:is defined in|already exists|from \`[\w./-]+\.\w+\`)`,
  "gi",
);
const MODIFY = /^\W*Modify\W+`/i;
const LABELLED = /^\W*(?:Modify|Create|Test|Delete|Remove|Files?)\W*:|^\s*[|#]/i;

/** A wrong name for a file to be created is no error. */
const SAID_NEW = /\bcreate(?: file)?:? `$|^`? \(new\b/i;

const CORRUPTIONS = {
  typo: (name) => {
    const at = [...name].findIndex(
      (letter, index) => index >= name.length / 2 - 1 && letter !== name[index + 1],
    );
    return name.slice(0, at) + (name[at + 1] ?? "x") + name[at] + name.slice(at + 2);
  },
  suffix: (name) => (/[A-Z]/.test(name) ? `${name}Impl` : `${name}_impl`),
  invented: (name, number) => {
    if (/^[A-Z]/.test(name)) return `Quorum${number}LedgerSync`;
    return /[A-Z]/.test(name) ? `quorum${number}LedgerSync` : `quorum${number}_ledger_sync`;
  },
};

/** `number` keeps the invented names of one plan apart. */
export function corrupted(name, number, pick) {
  const style = pick(Object.keys(CORRUPTIONS));
  return { style, wrong: CORRUPTIONS[style](name, number) };
}

/** Chooses the same item for the same seed, plan and salt. */
export const pickerFor = (seed, row) => (items, salt) =>
  items[
    createHash("sha256").update(`${seed} ${row.repo} ${row.path} ${salt}`).digest().readUInt32BE() %
      items.length
  ];

/** One error of each kind that the plan has room for, each on its own line. */
export async function plantErrors(clone, row, { pick, everywhere }) {
  const files = new Set((await clone.git("ls-tree", "-r", "-z", "--name-only", row.parent)).split("\0"));
  let lines = (await clone.git("show", `${row.commit}:${row.path}`)).split("\n");
  const plants = [];

  const candidates = (pattern, accept) =>
    proseLines(lines)
      .filter(({ index }) => !plants.some(({ line }) => line === index + 1))
      .flatMap(({ text, index }) =>
        [...text.matchAll(pattern)].map((match) => ({ text, index, match, name: match[1] ?? match[2] })),
      )
      .filter(accept);

  const corrupt = (kind, target) => {
    if (!target) return;
    const style = pick(Object.keys(CORRUPTIONS), `${kind} style`);
    const wrong = target.name.replace(
      /(?<=^|\/)([^/.]+)([^/]*)$/,
      (_, stem, ending) => CORRUPTIONS[style](stem, kind.length) + ending,
    );
    if (wrong === target.name || files.has(wrong)) return;
    if (everywhere) lines = lines.map((line) => line.replaceAll(target.name, wrong));
    else lines[target.index] = replaceMatch(target, target.match[0].replace(target.name, wrong));
    plants.push({ kind, style, line: target.index + 1, trace: wrong, text: lines[target.index] });
  };

  const isFirst = ({ text, match }) => match.index === text.indexOf("`");
  corrupt(
    "Modify path",
    pick(
      candidates(PATH, (c) => files.has(c.name) && MODIFY.test(c.text) && isFirst(c)),
      "modify",
    ),
  );
  corrupt(
    "path in prose",
    pick(
      candidates(PATH, (c) => files.has(c.name) && !LABELLED.test(c.text) && !isSaidNew(c)),
      "prose",
    ),
  );

  const symbols = candidates(SAID_TO_EXIST, ({ name }) => /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/.test(name));
  const symbol = pick(symbols, "symbol");
  if (symbol && (await isInCode(clone, row.parent, symbol.name))) corrupt("symbol", symbol);

  const citation = pick(
    candidates(CITATION, ({ name }) => files.has(name)),
    "lines",
  );
  if (citation) {
    const length = (await clone.git("show", `${row.parent}:${citation.name}`)).split("\n").length;
    const start = length + pick([40, 200, 1000], "distance");
    const range = `${start}-${start + 20}`;
    lines[citation.index] = replaceMatch(citation, citation.match[0].replace(/\d+(?:[-–]\d+)?$/, range));
    plants.push({
      kind: "lines past the end",
      style: `+${start - length}`,
      line: citation.index + 1,
      trace: range,
      text: lines[citation.index],
    });
  }
  return { text: lines.join("\n"), plants };
}

function isSaidNew({ text, match }) {
  return [text.slice(0, match.index + 1), text.slice(match.index + match[0].length)].some((part) =>
    SAID_NEW.test(part),
  );
}

export function proseLines(lines) {
  let inFence = false;
  return lines.flatMap((text, index) => {
    const isFence = /^\s*```/.test(text);
    if (isFence) inFence = !inFence;
    return isFence || inFence ? [] : [{ text, index }];
  });
}

function replaceMatch({ text, match }, replacement) {
  return text.slice(0, match.index) + replacement + text.slice(match.index + match[0].length);
}

function isInCode(clone, commit, word) {
  return clone.git("grep", "-q", "-w", "-F", word, commit, "--", ":!*.md").then(
    () => true,
    () => false,
  );
}
