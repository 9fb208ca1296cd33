// The twin of pose.go: what is drawn is what can be hit.
import skeleton from "./body.json";
import { clamp } from "./rules.gen";
import type { Body } from "./types.gen";
import { add, arc, dot, length, sub, unit, type Vec3 } from "./vec";

interface Joint {
  at: number[];
  aim?: number;
  swing?: number;
  lift?: number;
}

export interface Capsule {
  readonly a: Vec3;
  readonly b: Vec3;
  readonly radius: number;
  readonly look: string;
}

export type Stance = Pick<Body, "x" | "y" | "z" | "yaw" | "pitch" | "stride">;

export const joints: Record<string, Joint> = skeleton.joints;

/** The nearest pitch that a neck allows. */
export const limitPitch = (pitch: number): number => clamp(arc(0, pitch), 1.5);

/** The point at a height above a body's feet. */
const eyeHeight = 1.62;

export const above = (body: Pick<Body, "x" | "y" | "z">, height = eyeHeight): Vec3 => [body.x, body.y, body.z + height];

/** Where a joint of a body is. */
export function place(body: Stance, { at, aim = 0, swing = 0, lift = 0 }: Joint): Vec3 {
  const stride = Math.sin(body.stride);
  const tilt = limitPitch(body.pitch) * aim;
  const forward = at[0] + swing * stride;
  const up = at[2] + lift * stride * stride - skeleton.pivot;
  const x = forward * Math.cos(tilt) - up * Math.sin(tilt);
  const z = skeleton.pivot + forward * Math.sin(tilt) + up * Math.cos(tilt);
  const sin = Math.sin(body.yaw);
  const cos = Math.cos(body.yaw);
  return [body.x + x * cos - at[1] * sin, body.y + x * sin + at[1] * cos, body.z + z];
}

/** A body's hit capsules. */
export function pose(body: Stance): Capsule[] {
  return skeleton.parts.map(({ from, to, radius, look }) => ({
    a: place(body, joints[from]),
    b: place(body, joints[to]),
    radius,
    look,
  }));
}

/** How far outside a body's drawn shape a line passes: negative if it goes through. */
export function clearance(body: Stance, from: Vec3, dir: Vec3): number {
  // Seen along the line, the line is a point and a capsule is a thick segment.
  const flat = (p: Vec3) => add(p, dir, -dot(p, dir));
  let least = Infinity;
  for (const { a, b, radius } of pose(body)) {
    const start = flat(sub(a, from));
    const axis = flat(sub(b, a));
    const along = Math.min(Math.max(-dot(start, unit(axis)), 0), length(axis));
    least = Math.min(least, length(add(start, unit(axis), along)) - radius);
  }
  return least;
}
