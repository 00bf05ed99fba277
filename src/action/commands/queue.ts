// Commands are read from the comments, not from the event. So if a command's run is cancelled, or its effect is not
// stored, the next run picks it up.

import type { Thread } from "../comments.ts";
import { commandsIn } from "./parse.ts";

export type CommandComment = ReturnType<typeof commandsAfter>[number];

export function commandsAfter(lastId: number, thread: Thread, knownIds = new Set<string>()) {
  return thread.byPeople
    .filter(({ id }) => id > lastId)
    .map((comment) => ({ ...comment, commands: commandsIn(comment.body, knownIds) }))
    .filter(({ commands }) => commands.length > 0);
}
