import type { Platform, Room } from "./api";

/** Returns one direction of a socket with `lag` added: it runs tasks late, and in order. */
export function lagged(platform: Platform, lag: Room["lag"]): (task: () => void) => void {
  const queue: (() => void)[] = [];
  let due = 0;
  return (task) => {
    if (!queue.length && !lag.delay && !lag.jitter) return task();
    const now = platform.now();
    due = Math.max(due, now + lag.delay / 2 + lag.jitter * platform.random());
    queue.push(task);
    platform.after(due - now, () => queue.shift()?.());
  };
}
