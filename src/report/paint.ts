import { styleText } from "node:util";

export type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";
export type Paint = (style: Style, text: string) => string;

export const PLAIN: Paint = (_, text) => text;

/** Colour for a terminal and for FORCE_COLOR, and never with NO_COLOR. */
export function paintFor({ isTTY }: { isTTY?: boolean }, env: NodeJS.ProcessEnv): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = env;
  const isWanted = FORCE_COLOR ? !/^(?:0|false)$/.test(FORCE_COLOR) : isTTY && TERM !== "dumb";
  return isWanted && !NO_COLOR ? (style, text) => styleText(style, text, { validateStream: false }) : PLAIN;
}
