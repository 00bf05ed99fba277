/** A clock on which waiting takes no time. `timeouts` lists those that were asked for, and `advance` lets time pass. */
export function fakeClock() {
  let time = 0;
  const deadlines = new Map();
  const clock = {
    timeouts: [],
    now: () => time,
    advance(milliseconds) {
      time += milliseconds;
      for (const [controller, deadline] of deadlines) if (deadline <= time) controller.abort();
    },
    async sleep(milliseconds) {
      clock.advance(milliseconds);
    },
    timeout(milliseconds) {
      clock.timeouts.push(milliseconds);
      const controller = new AbortController();
      deadlines.set(controller, time + milliseconds);
      return controller.signal;
    },
  };
  return clock;
}
