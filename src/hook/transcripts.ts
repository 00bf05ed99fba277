import { createReadStream, existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";

// Reads what the agents' events leave out from their transcripts, going by structure and never by wording.

/** Where Codex puts a plan if the user clears the context on approving it. */
const ATTACHED_PLAN = /attachments[\\/][\w-]+[\\/]approved-plan\.md/;

/** One of Codex's turns. */
interface Turn {
  isInPlanMode: boolean;
  prompt?: string;
  /** The last plan that Codex proposed in the turn. */
  plan?: string;
}

/** Transcripts are long, so only the lines that match are parsed. */
async function* entriesIn(path: string, wanted: RegExp) {
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) if (wanted.test(line)) yield JSON.parse(line);
  } finally {
    input.destroy();
  }
}

/**
 * The plan that opens a transcript. If the user clears the context on approving a plan, Claude Code sends no event,
 * and starts a new session with the plan.
 */
export async function openingPlanIn(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  for await (const { type, planContent } of entriesIn(path, /"type": ?"user"/))
    if (type === "user") return typeof planContent === "string" ? planContent : undefined;
  return undefined;
}

/** Codex's turns, up to the one with the id `last`. There are none if the transcript lacks that one. */
export async function turnsIn(path: string, last: string): Promise<Turn[]> {
  const turns = new Map<string, Turn>();
  for await (const { payload } of entriesIn(path, /"(?:task_started|turn_aborted|Plan|UserMessage)"/)) {
    const { type, turn_id: id, collaboration_mode_kind: mode, item } = payload ?? {};
    if (typeof id !== "string") continue;
    const turn = turns.get(id) ?? { isInPlanMode: false };
    turns.set(id, turn);
    if (type === "task_started") turn.isInPlanMode = mode === "plan";
    // Nobody is asked about the plan of a turn that was interrupted.
    if (type === "turn_aborted") turn.plan = undefined;
    if (item?.type === "Plan") turn.plan = String(item.text);
    if (item?.type === "UserMessage") turn.prompt ??= item.content?.[0]?.text;
  }
  return [...turns.values()].slice(0, [...turns.keys()].indexOf(last) + 1);
}

/**
 * Reads the plan that a prompt attaches, but only from Codex's own folder. The transcript is in that folder, under
 * `sessions/YEAR/MONTH/DAY`.
 */
export async function planAttachedTo(prompt: string, transcript: string): Promise<string | undefined> {
  const [name] = ATTACHED_PLAN.exec(prompt) ?? [];
  return name && readFile(join(transcript, "../../../../..", name), "utf8");
}
