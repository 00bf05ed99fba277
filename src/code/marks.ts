// Words by which a line says that its work is still to do.

const TO_DO = String.raw`@?(?:todo|fixme|tbd|wip|stub|placeholder|coming soon|not (?:yet )?implemented|implement me)\b`;
const IN_CODE = new RegExp(String.raw`[/#*"'-] {0,4}${TO_DO}|NotImplemented|\b(?:todo|unimplemented)!`, "i");
const ALONE = new RegExp(String.raw`^\W*${TO_DO}(?: ?[:(—-].*|\W*)$`, "i");
const COMMENT = /^\s*(?:\/[/*]|[#*]|--)\s*@?(?:TODO|FIXME|todo:)(?!\w)/;

/** The words open a comment or a string: "a todo list" is no mark. */
export const hasMark = (line: string) => IN_CODE.test(line);
export const isOnlyMark = (line: string) => ALONE.test(line);
export const isMarkComment = (line: string) => COMMENT.test(line);
