// Commands are read from the comments and not from the event, so one whose run was dropped, or whose effect was
// not stored, is taken up by the next run. The queue holds how far they are read, and the reviews still to do.

import type { Thread } from "../comments.ts";
import { commandsIn } from "./parse.ts";

export type CommandComment = ReturnType<typeof commandsAfter>[number];

export function commandsAfter(lastId: number, thread: Thread, knownIds = new Set<string>()) {
  return thread.byPeople
    .filter(({ id }) => id > lastId)
    .map((comment) => ({ ...comment, commands: commandsIn(comment.body, knownIds) }))
    .filter(({ commands }) => commands.length > 0);
}
