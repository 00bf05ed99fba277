import { wordList } from "../util/text.ts";

// The words that plans use, in English and Chinese, in lower case. A new language or template adds words here.

export interface Pattern {
  test(text: string): boolean;
}

export interface Words extends Pattern {
  /** The last match, with the text on each side of it. */
  lastIn(text: string): { before: string; words: string; after: string } | undefined;
}

/** Ignores case by lowering the text, as the `i` flag is slow to compile. `source` must be in lower case. */
export function pattern(source: string): Pattern {
  const expression = new RegExp(source);
  return { test: (text) => expression.test(text.toLowerCase()) };
}

/**
 * Puts off compiling `source` until some text matches `cue`, which every match must contain.
 * Compiling the long expressions takes several times as long as reading a plan with them.
 */
export function patternWith(cue: string, source: string): Pattern {
  const [needed, whole] = [pattern(cue), pattern(source)];
  return { test: (text) => needed.test(text) && whole.test(text) };
}

/** Turns space-separated words into one alternation. `_` is a space; Latin words match whole. */
function anyOf(list: string): string {
  const words = wordList(list).map((word) => word.replaceAll("_", String.raw`[\s-]+`));
  const latin = words.filter((word) => /^[ -~’]+$/.test(word));
  const others = words.filter((word) => !latin.includes(word));
  return `(?:${[`(?<![a-z])(?:${latin.join("|")})(?![a-z])`, ...others].join("|")})`;
}

function matcher(list: string): Words {
  const expression = new RegExp(anyOf(list), "g");
  return {
    test: (text) => text.toLowerCase().search(expression) >= 0,
    lastIn(given) {
      const text = given.toLowerCase();
      const match = [...text.matchAll(expression)].at(-1);
      if (!match) return undefined;
      const { 0: words, index } = match;
      return { before: text.slice(0, index), words, after: text.slice(index + words.length) };
    },
  };
}

export const VERBS = {
  create: anyOf("create new scaffold introduce 创建 新建"),
  /** May create a thing, or add to an existing one. */
  add: anyOf(`
    adds? added adding creates created creating writes? writing written implements? defines? generates? generated
    builds? extracts? exposes? declares? produces? emits? saves? outputs? provides? exports? introduces make ship
    author draft commit set_up put place store 新增 添加 增加 实现 编写 生成 定义 提取`),
  edit: anyOf(`
    modify modified modifies updated? edit changed? extend refactor rewrite patch amend adjust fix touch
    append_to 修改 更新 编辑 重构 重写 扩展`),
  replace: anyOf("replace 替换"),
  delete: anyOf("deleted? removed? drop 删除 移除"),
  move: anyOf("moved? moves renamed? renames git_mv split 移动 重命名 迁移"),
  copy: anyOf("copy copies clone port rsync cp 复制"),
  /** Like `move` and `copy`, these create whatever follows "to". */
  send: anyOf("writes? saves? outputs? exports? extract(?:s|ed)? promote convert"),
  reuse: anyOf("re_?uses? reuses? re_?using reusing mirrors? 复用 沿用"),
  read: anyOf("read see open inspect reference consumes 参考 参见 查看"),
  use: anyOf(
    "calls? calling invokes? uses? using via wrap override updates imports? after before inside within 调用 使用",
  ),
};

export const ADJECTIVES = {
  existing: anyOf(
    "existing pre_?existing already_existing already_exists? 现有的? 既有的? 已有的? 已存在的?",
  ),
  new: anyOf("new brand_new proposed future (?<![更重刷])新的? 新建 新增"),
};

export const NOUNS = {
  code: anyOf(`
    functions? methods? helpers? class(?:es)? hooks? structs? traits? interfaces? enums? components? types?
    constants? handlers? composables? protocols? macros? decorators? 函数 方法 类`),
  file: anyOf("files? modules? scripts? tests? folders? director(?:y|ies) packages? docs? 文件 目录"),
};

/** May stand between a verb and its object. */
export const FILLER = anyOf(
  "the a an its our this that both all also entire whole private public shared current old legacy at of in",
);

/** Ends a noun phrase. */
export const FUNCTION_WORD = anyOf(`
  the an? and or but so to for from with without by via as at of in on into inside within behind through over under around
  before after is are has have uses? that which when if instead here first then already`);

/** After one of these, a name is a place or a means, and not what the verb acts on. */
export const PREPOSITION = anyOf(`
  in inside within into to from of on at for with by via through around after before between above below near beside
  alongside under 在 到 从`);

/** Words that the plan uses of the code as it is today. */
export const TODAY = matcher("already currently today still unchanged as_is 已经 目前 当前");

export const QUALIFIERS = {
  hedge: matcher(`
    maybe perhaps possibly probably likely presumably optional optionally might either whichever wherever assuming
    if_(?:any|applicable|needed|available|present|missing|absent) 可能 也许`),
  /** Of the doubting words, those that describe a noun. They say nothing of a name in a later phrase. */
  ofNoun: matcher("no none missing absent lacks? former examples? optional suggested suggestion either say"),
  /** A hedge on the name itself. */
  condition: matcher(`
    or_similar or_equivalent or_wherever or_whichever or_whatever (?:path|name|location)_(?:may|might|could)_(?:differ|vary)
    if_(?:it|they|one|that|this|the_file)_(?:already_|still_)?exists? if_exists? 或同等 如果存在 如有`),
  /** The same, wherever in the sentence it stands. */
  orCreate: matcher("or_create_(?:it|one) create_(?:it_)?if"),
  supposition: matcher("if whether unless"),
  example: matcher(
    String.raw`e\.g\.? for_example for_instance such_as examples? like(?=\s*$) say suggest(?:ed|ion)? consider 例如 比如`,
  ),
  negation: matcher(`
    no not never without neither nor none [a-z]+n['’]t cannot instead_of rather_than avoid missing absent lacks?
    formerly former previously was were (?<=[a-z]\\s)(?:removed|deleted|dropped)(?=\\s*$) 没有 不存在 无需 不(?=[要再需用会能应必得在修改更创新删添使调])`),
  /** The sentence is about another project's files. */
  elsewhere: matcher(String.raw`
    ^\W*upstream(?=\s*(?:[:(,\ufffc]|$)) (?:in|from)_(?:the_)?(?!(?:this|the|our)\b)[\w\ufffc/-]+_repo(?:sitory)? (?:users?['’]s?|their(?:_own)?|consumer['’]?s?)_(?:project|repo|app|home)s?`),
  /** Right after a name, says that it does not exist. */
  absence: pattern(
    String.raw`^[\s(,—–-]*(?:${NOUNS.code} |${NOUNS.file} )?(?:which |that )?(?:(?:is|are|was|were|has|have|been|be|will|currently|still) )*${anyOf(`
    (?:does|do|did)_?n(?:o|['’])t_(?:yet_)?exist not_(?:yet_)?(?:found|defined|exist|created|implemented|present|committed|tracked)
    (?:undefined|missing|absent|gone|deleted|removed|renamed|moved)(?!_(?!(?:and|but|so|in|from|to|by|at|on|since|here|now|yet)\\b)[a-z\ufffc]) no_longer_exists? git_?ignored gitignored untracked 不存在`)}`,
  ),
};

/** What a section, column or label is about. */
export const TOPICS = {
  /** The words must be the title's subject: "Handle out-of-scope keys" is work to do. */
  excluded: pattern(
    String.raw`(?:^|[(:/&—–,]|\b(?:and|is|are|explicit|explicitly|remaining|key|things|items))[^a-z]*${anyOf(
      "out_of_scope non_goals? (?:what_we(?:['’]re|_are)_)?not_doing not_in_scope open_questions? 不做 非目标 范围外",
    )}(?![\s-]+(?!${FUNCTION_WORD}|items|work|this|yet|now)[a-z])`,
  ),
  /** "Goals / Non-goals" holds both, and only a label within it says which is which. */
  withGoals: /^[\W\d]*(?:goals?|(?:in[ -])?scope|目标)\s*(?:[/&,与和]|and\b|vs\b)/i,
  /** Also out of scope, but only as a whole title: "Deferred capture" is a feature. */
  postponed: pattern(
    String.raw`^[\W\d]*${anyOf("future follow_?ups? followups? deferred alternatives? rejected")}(?:[\s/&]+${anyOf("work items? ideas? options? alternatives? approaches considered considerations enhancements? improvements? follow_?ups? to later")})*\s*(?:\(.*)?\W*$`,
  ),
  checks: matcher(
    "acceptance success_criteria verification definition_of_done checklist questions? risks? 验收",
  ),
  work: matcher("steps? tasks? implementation changes? plan approach 步骤 任务 实现"),
  /** Introduces what a command will print, or what is true once the work is done. */
  outcome: matcher("expected expect output result done_when 预期"),
};

/** Words for a step. Where a plan uses several, the earliest in this list wins. */
export const STEP_NAMES = ["task|任务", "unit|U(?=\\d)", "phase|milestone|stage|阶段", "step|步骤"];

/** What an XML tag or front-matter key says of the paths in it. */
export const FIELDS = {
  /** These list new files too, even `files_modified`. */
  touches: /^(?:files|files_modified|files_created|key.files.*|must_haves\..*)$/,
  reads: /^read_first$/,
  commands: /^(?:verify|automated)$/,
  /** The agent's own files. */
  tooling: /^(?:execution_context|output)$/,
  outcome: /^(?:verify|automated|done|acceptance_criteria|verification|success_criteria)$/,
};

export const QUOTATION = {
  /** A whole lead-in to current code. "Replace:" is not one, as the new code may follow it. */
  current: pattern(
    String.raw`^${anyOf("current currently existing before old original find 当前 现有 原来 修改前 原代码")}(?:\s*${anyOf("code text content implementation version signature this 代码")})?$`,
  ),
  /** The end of a longer lead-in to current code. */
  currentEnding: pattern(
    `${anyOf("currently_(?:reads|is|contains|says) current_code_(?:is|looks_like(?:_this)?) currently_looks_like(?:_this)? (?:change|update)_(?:.{0,60}_)?from")}$`,
  ),
  /** Stands between current code and its replacement. */
  replacement: pattern(
    `^${anyOf("(?:with|to)(?:_this)? becomes replace_(?:it_)?with change_(?:it_)?to 改为 改成 替换为")}$`,
  ),
  /** The lead-in must have one of these for two blocks to be a replacement. */
  replacing: matcher("replace change update find from modify edit swap 把 将 修改 替换"),
};

/** Commands that write files which the plan does not list. */
export const GENERATOR =
  /\b(?:rails|ng|nest|nx|artisan|mix|dotnet|cargo|manage\.py|django-admin|alembic|uv|poetry|npm|yarn|pnpm|(?:npx|bunx|dlx) \S{1,60}) (?:g|generate|\w*\.?gen\.\w+|make:\w+|new|init|create|startapp|startproject|makemigrations|revision)(?![\w:-])|\bshadcn\S{0,20} add\b|\bnpx create-/;

export const VAGUE = new RegExp(
  anyOf(String.raw`
    (?:update|adjust|change|modify|fix|handle|adapt)_(?:[\w'’\ufffc]+\s+){0,4}(?:accordingly|appropriately|as_(?:needed|necessary|appropriate))
    add_(?:appropriate|proper)_(?:error_handling|validation) handle_(?:all_|any_)?edge_cases(?=\s*\.?\s*$)
    TBD to_be_(?:determined|decided) (?:implement|decide|figure_(?:it_|this_)?out)_later fill_in_(?:the_)?details
    (?<!等)待定(?![位义制时]) 相应(?:地)?(?:修改|调整|更新)`),
  "i",
);
