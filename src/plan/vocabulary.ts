import { wordList } from "../util/text.ts";
import { SLOT } from "./passage.ts";

// The words of labels, plain instructions and section titles, in English and Chinese. Other words are left to a model.

const VERBS = {
  create: "create scaffold introduce 创建 新建",
  add: "add write implement define 新增 添加 增加 实现 编写",
  edit: "modify update edit change extend refactor rewrite patch amend adjust fix 修改 更新 编辑 重构 重写 扩展",
  replace: "replace 替换",
  delete: "delete remove drop 删除 移除",
  move: "move rename relocate 移动 重命名",
  reuse: "reuse re-use 复用",
  call: "call invoke 调用",
  use: "use import 使用",
  read: "read open see run re-run verify check 参考 查看 运行 执行",
};
/** `write` is for a label that fits old and new files alike. */
export type Verb = keyof typeof VERBS | "write";

/** Words that make a label, as in "New files:", but no instruction. "Deleted:" may report past work, so is left out. */
const LABELS = {
  create: "new created",
  edit: "modified updated edited edits modifications",
  read: "reference references",
  write: "added changed changes touched affected",
};

const byWord = (lists: Partial<Record<Verb, string>>) =>
  new Map(
    Object.entries(lists).flatMap(([verb, list]) => wordList(list).map((word) => [word, verb as Verb])),
  );
export const VERB_WORDS = byWord(VERBS);
export const LABEL_WORDS = new Map([...VERB_WORDS, ...byWord(LABELS)]);

export const setOf = (list: string) => new Set(wordList(list));
export const CODE_NOUNS = setOf(`
  function functions method methods helper helpers class hook struct trait interface enum component type constant
  handler protocol macro 函数 方法 类`);
export const FILE_NOUNS = setOf(
  "file files test tests path location module script folder directory 文件 测试 目录",
);
export const EXISTING = setOf("existing pre-existing 现有 既有 已有");
const DETERMINERS = setOf("the a an its our this both new current old legacy private public shared 的");
/** Whether a word may stand between a verb and its object. */
export const isFiller = (word: string) =>
  [DETERMINERS, EXISTING, CODE_NOUNS, FILE_NOUNS].some((words) => words.has(word));

/** The letters beyond ASCII, as ranges, because a Unicode property makes a regular expression slow to compile. */
export const OTHER_LETTERS = String.raw`\u00c0-\u1fff\u3040-\ud7af`;

/** Chinese has no spaces, so its known words are picked out first. */
const CHINESE = [...LABEL_WORDS.keys(), ...CODE_NOUNS, ...FILE_NOUNS, ...EXISTING].filter(
  (word) => word > "z",
);
/** Matches a word, a comma, an opening parenthesis or a mention. */
const WORD = new RegExp(`${CHINESE.join("|")}|[a-z][a-z'’-]*|[,(${SLOT}${OTHER_LETTERS}]`, "g");
/** Matches text that is not part of the sentence: "(a note)", "[P]", "Step 2" or a leading "Action:". */
const ASIDE = /\([^()]*\)|\[\w{1,6}\]|\b(?:t|step |task |phase )\d[\w.]*|^\W*(?:action|changes?) ?:/g;

/** Splits text into lower-case words. Commas and mentions count as words, and whatever `ASIDE` matches is dropped. */
export function wordsIn(text: string): string[] {
  return text.toLowerCase().replace(ASIDE, " ").replace(/→|->/g, " to ").match(WORD) ?? [];
}

/** Patterns that tell from a heading what its section is about. */
export const TOPICS = {
  /** Matches "Non-goals" or "Out of scope" as the title's subject. "Handle out-of-scope keys" is work to do. */
  excluded:
    /(?:^|[(:/&—–,]|\b(?:and|is|are|explicit(?:ly)?|remaining|key|things|items))[^a-z]*(?:out[ -]of[ -]scope|non[ -]goals?|(?:what we(?:['’]re| are) )?not doing|not in scope|open questions?|不做|非目标|范围外)(?![a-z]|[ -]+(?!(?:and|or|for|in|to|items|work|this|yet|now)\b)[a-z])/i,
  /** Matches "Goals / Non-goals". Such a section has both, and only a label within it says which is which. */
  withGoals: /^[\W\d]*(?:goals?|(?:in[ -])?scope|目标)\s*(?:[/&,与和]|and\b|vs\b)/i,
  /** Matches "Future work" or "Deferred", but only as a whole title, since "Deferred capture" is a feature. */
  postponed:
    /^[\W\d]*(?:future|follow[ -]?ups?|deferred|alternatives?|rejected)(?:[\s/&]+(?:work|items?|ideas?|options?|alternatives?|approaches|considered|considerations|enhancements?|improvements?|follow[ -]?ups?|to|later))*\s*(?:\(.*)?\W*$/i,
  checks:
    /\b(?:acceptance|success[ -]criteria|verification|definition[ -]of[ -]done|checklist|questions?|risks?)\b|验收/i,
  work: /\b(?:steps?|tasks?|implementation|changes?|plan|approach)\b|步骤|任务|实现/i,
};

/** Words for a step. Where a plan uses several, the earliest in this list wins. */
export const STEP_NAMES = ["task|任务", "unit|U(?=\\d)", "phase|milestone|stage|阶段", "step|步骤"];

/** What an XML tag or front-matter key says of the paths in it. */
export const FIELDS = {
  /** These fields list files to write. Even `files_modified` includes new files. */
  writes: /^(?:files|files_modified|files_created|key.files.*|must_haves\.artifacts\.path)$/,
  reads: /^read_first$/,
  commands: /^(?:verify|automated)$/,
  /** These fields name the agent's own files, or say what is true only once the work is done. */
  notToday: /^(?:execution_context|output|done|acceptance_criteria|success_criteria|must_haves\..*)$/,
};
