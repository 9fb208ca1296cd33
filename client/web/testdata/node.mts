import { join, RoomtideError } from "roomtide";
import type { Page } from "roomtide/shell";
import { game } from "./types.gen.mjs";

declare const process: { argv: string[]; exit(status: number): never };

const room = join(game, { url: process.argv[2], input: () => ({ dx: 1, dy: 0, aimX: 0, aimY: 0, fire: false }) });
await room.ready(AbortSignal.timeout(30_000));
setInterval(() => {
  const me = room.frame()?.me.dots;
  if (me?.x !== 1024) return;
  // @ts-expect-error The declarations know a dot's fields.
  void me.z;
  room.leave();
  console.log("reached the edge", room.status.state === "closed" && room.status.error instanceof RoomtideError);
  process.exit(0);
}, 16);

// @ts-expect-error The shell's declarations resolve too.
export type Missing = Page["missing"];
