import file from "./map.json";
import { length, sub, unit, type Vec3 } from "./vec";

/** A box whose top may be cut to a slope, which touches `max[2]` at its highest. */
export interface Solid {
  readonly min: Vec3;
  readonly max: Vec3;
  readonly slope: readonly [x: number, y: number];
  readonly look: string;
}

function solid({ box, slope = [0, 0], look }: { box: number[]; slope?: number[]; look: string }): Solid {
  return { min: [box[0], box[1], box[2]], max: [box[3], box[4], box[5]], slope: [slope[0], slope[1]], look };
}

function turned({ min, max, slope, look }: Solid): Solid {
  return { min: [-max[0], -max[1], min[2]], max: [-min[0], -min[1], max[2]], slope: [-slope[0], -slope[1]], look };
}

/** A point and its twin in the other half of the map. */
export function both([x, y, z]: readonly number[]): Vec3[] {
  return [
    [x, y, z],
    [-x, -y, z],
  ];
}

// The file holds the middle and one half. The other half is that one, turned round.
export const solids = [...file.middle.map(solid), ...file.solids.map(solid).flatMap((s) => [s, turned(s)])];
export const pads = file.pads.flatMap(both);
export const { portal, name: levelName } = file;
export const [halfX, halfY] = file.half;

/** The height of the plane of a solid's top, at a point. */
export function roof({ min, max, slope }: Solid, x: number, y: number): number {
  return max[2] + slope[0] * (x - (slope[0] > 0 ? max : min)[0]) + slope[1] * (y - (slope[1] > 0 ? max : min)[1]);
}

/** Where the last `pierce` entered its solid and left it. It missed if `near > far`. */
export const span = { near: 0, far: 0 };

/** Sets `span` for the line through `from` along `dir`. */
export function pierce(s: Solid, from: Vec3, dir: Vec3): void {
  let near = -Infinity;
  let far = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const inverse = 1 / (dir[axis] || 1e-12);
    const a = (s.min[axis] - from[axis]) * inverse;
    const b = (s.max[axis] - from[axis]) * inverse;
    near = Math.max(near, Math.min(a, b));
    far = Math.min(far, Math.max(a, b));
  }
  if (s.slope[0] || s.slope[1]) {
    const climb = dir[2] - s.slope[0] * dir[0] - s.slope[1] * dir[1] || 1e-12;
    const t = (roof(s, from[0], from[1]) - from[2]) / climb;
    if (climb < 0) near = Math.max(near, t);
    else far = Math.min(far, t);
  }
  span.near = near;
  span.far = far;
}

/** How far a ray goes before it meets the map, up to `reach`. `dir` is a unit vector. */
export function cast(from: Vec3, dir: Vec3, reach: number): number {
  for (const s of solids) {
    pierce(s, from, dir);
    if (span.near <= span.far && span.far > 0) reach = Math.min(reach, Math.max(span.near, 0));
  }
  return reach;
}

/** Whether nothing of the map lies between two points. */
export function clear(from: Vec3, to: Vec3): boolean {
  const line = sub(to, from);
  return cast(from, unit(line), length(line)) === length(line);
}
