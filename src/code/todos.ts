// Detects lines which say that their work is still to do.

const TO_DO = String.raw`@?(?:todo|fixme|tbd|wip|stub|placeholder|coming soon|not (?:yet )?implemented|implement me)\b`;
/** Matches a word such as "TODO" or "stub" at the start of a comment or a string, but not "a todo list". */
const IN_CODE = new RegExp(String.raw`[/#*"'-] {0,4}${TO_DO}|NotImplemented|\b(?:todo|unimplemented)!`, "i");
/** Matches a line that is only such a word, as in "TBD" or "TODO: write this". */
const ALONE = new RegExp(String.raw`^\W*${TO_DO}(?: ?[:(—-].*|\W*)$`, "i");
/** Matches a line that is a comment such as "// TODO" or "# FIXME". */
const COMMENT = /^\s*(?:\/[/*]|[#*]|--)\s*@?(?:TODO|FIXME|todo:)(?!\w)/;

export const hasTodo = (line: string) => IN_CODE.test(line);
export const isOnlyTodo = (line: string) => ALONE.test(line);
export const isTodoComment = (line: string) => COMMENT.test(line);
