import { fork } from "node:child_process";

const server = fork(new URL("server.js", import.meta.url), { execArgv: [], serialization: "advanced" });
const waiting = new Map();
let lastId = 0;

server.on("message", ({ id, ...ended }) => {
  waiting.get(id)(ended);
  waiting.delete(id);
});

/** Has `server.js` run a program, and resolves to its `{ failure, stdout, stderr }`. */
export function launch(request) {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    server.send({ id: lastId, ...request });
  });
}
