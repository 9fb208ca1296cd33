// What is only there to be looked at: none of it stops a body or a shot, so none of it stands where it could hide one.
import { both, pads } from "../level";
import { paint } from "../palette";
import { add, direction, mix, times, type Vec3 } from "../vec";
import { hash } from "./pattern";

export interface Builder {
  /** Adds a triangle, whose corners go anticlockwise as seen from outside. */
  triangle(corners: Vec3[], color: Vec3): void;
  /** Paints a triangle on the floor. */
  inlay(corners: Vec3[], color: Vec3): void;
}

const turn = 2 * Math.PI;

/** Joins rings of points into a skin. */
function loft(b: Builder, rings: Vec3[][], color: (ring: number) => Vec3): void {
  for (let r = 1; r < rings.length; r++) {
    rings[r].forEach((_, i) => {
      const next = (i + 1) % rings[r].length;
      b.triangle([rings[r - 1][i], rings[r - 1][next], rings[r][next]], color(r));
      b.triangle([rings[r - 1][i], rings[r][next], rings[r][i]], color(r));
    });
  }
}

function ring(centre: Vec3, sides: number, radius: (side: number) => number): Vec3[] {
  return Array.from({ length: sides }, (_, i) => add(centre, direction((turn * i) / sides, 0), radius(i)));
}

function island(b: Builder, [x, y]: Vec3, radius: number, height: number): void {
  const rings = [1, 0.8, 0.62, 0.33, 0].map((share, level) =>
    ring([x, y, -3], 9, (i) => radius * share * (0.75 + 0.5 * hash(i + x, level))).map((p, i) =>
      add(p, [0, 0, height], [0, 0.14, 0.6, 0.88, 1][level] * (share ? 0.8 + 0.3 * hash(level, i + y) : 1)),
    ),
  );
  const colors: Vec3[] = [
    [0.92, 0.82, 0.6],
    [0.62, 0.5, 0.42],
    [0.33, 0.52, 0.27],
    [0.3, 0.55, 0.27],
  ];
  loft(b, rings, (r) => colors[r - 1]);
}

function palm(b: Builder, foot: Vec3, height: number): void {
  const lean = direction(hash(foot[0], foot[1]) * turn, 0);
  const spine = (t: number) => add(add(foot, [0, 0, height * t]), lean, 1.8 * t * t);
  const trunk = Array.from({ length: 11 }, (_, i) => ring(spine(i / 10), 5, () => 0.32 - 0.015 * i));
  loft(b, trunk, (r) => times([0.55, 0.4, 0.27], r % 2 ? 1 : 0.86));

  for (let leaf = 0; leaf < 11; leaf++) {
    const bearing = (turn * leaf) / 11 + hash(leaf, foot[0]);
    const [out, side] = [direction(bearing, 0), direction(bearing + turn / 4, 0)];
    const rise = 1 + 2.6 * hash(leaf, foot[1]);
    const blade = Array.from({ length: 6 }, (_, i) => {
      const t = i / 5;
      const rib = add(add(spine(1), out, 3.8 * t), [0, 0, rise * t - 3.2 * t * t]);
      const width = 0.55 * Math.sin(Math.PI * t ** 0.7);
      const edge = add(rib, [0, 0, -width * 0.6]);
      return [add(edge, side, width), rib, add(edge, side, -width)];
    });
    loft(b, blade, () => mix([0.16, 0.48, 0.24], [0.42, 0.66, 0.22], hash(leaf)));
  }
}

/** Paints a ring on the floor in `count` pieces, leaving out those that have no colour. */
function band(
  b: Builder,
  at: Vec3,
  inner: number,
  outer: number,
  count: number,
  color: (i: number, x: number) => Vec3 | undefined,
): void {
  const [near, far] = [ring(at, count, () => inner), ring(at, count, () => outer)];
  near.forEach((_, i) => {
    const next = (i + 1) % count;
    const coat = color(i, far[i][0] + far[next][0]);
    if (!coat) return;
    b.inlay([near[i], far[i], far[next]], coat);
    b.inlay([near[i], far[next], near[next]], coat);
  });
}

function banner(b: Builder, top: Vec3, side: Vec3): void {
  const at = (across: number, down: number, out = 0) =>
    add(add(top, side, across), [side[1] * out, -side[0] * out, -down]);
  const color = times(paint(top[0]), 0.95);
  b.triangle([at(-0.7, 0), at(-0.7, 3), at(0, 2.5)], color);
  b.triangle([at(0.7, 0), at(0, 2.5), at(0.7, 3)], color);
  b.triangle([at(-0.7, 0), at(0, 2.5), at(0.7, 0)], color);
  b.triangle([at(0, 0.6, 0.02), at(-0.4, 1.2, 0.02), at(0, 1.8, 0.02)], [1, 0.9, 0.6]);
  b.triangle([at(0, 0.6, 0.02), at(0, 1.8, 0.02), at(0.4, 1.2, 0.02)], [1, 0.9, 0.6]);
}

export function scenery(b: Builder): void {
  const middle: Vec3 = [0, 0, 0];
  band(b, middle, 5.2, 5.5, 48, () => [0.98, 0.76, 0.3]);
  band(b, middle, 5.5, 6.3, 48, (i, x) => (i % 2 ? paint(x) : [0.96, 0.92, 0.82]));
  band(b, middle, 10.2, 10.6, 64, (_, x) => paint(x));
  for (const at of pads) {
    band(b, at, 0, 0.95, 24, () => [0.2, 0.22, 0.28]);
    band(b, at, 0.95, 1.25, 24, (i) => (i % 2 ? [1, 0.8, 0.15] : [0.2, 0.22, 0.28]));
  }

  for (const sign of [1, -1]) {
    const half = (p: Vec3): Vec3 => [p[0] * sign, p[1] * sign, p[2]];
    for (const y of [4.5, 9, -3.8]) banner(b, half([11.96, y, 5.9]), half([0, -1, 0]));
    for (const y of [-1, 7]) banner(b, half([25.96, y, 6.4]), half([0, -1, 0]));
    banner(b, half([-4, 11.96, 4.4]), half([1, 0, 0]));
    banner(b, half([7.5, 11.96, 4.4]), half([1, 0, 0]));
  }

  const groves = [
    [18, 26],
    [-3, 27],
    [-21, 26],
    [32, 14],
    [32, -16],
  ].flatMap(([x, y]) => both([x, y, -1]));
  for (const at of groves) {
    island(b, at, 5, 3);
    palm(b, at, 10 + 3 * hash(at[0]));
    palm(b, add(at, [2, 1, -1]), 7 + 3 * hash(at[1]));
  }
  for (let i = 0; i < 13; i++) {
    const at = times(direction((turn * (i + hash(i))) / 13, 0), 110 + 150 * hash(i, 1)).map(Math.round) as Vec3;
    island(b, at, 18 + 30 * hash(i, 2), 10 + 32 * hash(i, 3));
  }
}
