import { clear } from "./level";
import { above } from "./pose";
import type { Body, World } from "./types.gen";
import { angles, arc, sub } from "./vec";

/** How far from the crosshair an enemy may be, in radians, and the fastest pull, in radians a second. */
const cone = 0.14;
const pull = 0.3;

/** Draws the aim a little towards the enemy nearest to the crosshair. A thumb cannot track as a mouse does. */
export function assist(aim: { yaw: number; pitch: number }, me: Body, world: World, dt: number): void {
  const eye = above(me);
  const colorOf = (id: number) => world.scores.find((line) => line.body === id)?.color; // a team has one
  const own = colorOf(me.id);
  let best = { off: cone, yaw: 0, pitch: 0 };
  for (const body of world.bodies) {
    const chest = above(body, 1.1);
    const to = angles(sub(chest, eye));
    const [yaw, pitch] = [arc(aim.yaw, to.yaw), arc(aim.pitch, to.pitch)];
    const off = Math.hypot(yaw, pitch);
    if (colorOf(body.id) !== own && body.health > 0 && off < best.off && clear(eye, chest)) best = { off, yaw, pitch };
  }
  const share = best.off > pull * dt ? (pull * dt) / best.off : 1;
  aim.yaw += best.yaw * share;
  aim.pitch += best.pitch * share;
}
