// The map's light is worked out once, into a texture, so that a pixel costs two lookups.
import { both, pads, pierce, portal, roof, solids, span, type Solid } from "../level";
import { portalLight, sun } from "../palette";
import { add, dot, type Vec3 } from "../vec";

export const lightmapSize = 512;
const texelsPerMetre = 4;
/** How far a solid darkens what is near it. */
const shade = 2.2;

/** Lamps on the walls. */
export const lamps = [
  [11.75, -5.4, 2.7],
  [11.75, -9.6, 2.7],
  [13.25, -5.4, 2.7],
  [13.25, -9.6, 2.7],
  [-0.6, 11.75, 2.7],
  [3.6, 11.75, 2.7],
  [1.25, 0, 1.9],
  [25.75, -6, 1.9],
  [23, 8.75, 2.7],
].flatMap(both);

const lights = [
  ...lamps.map((at) => ({ at, color: [0.42, 0.22, 0.05] as Vec3, reach: 4 })),
  ...pads.map((at) => ({ at: add(at, [0, 0, 0.6]), color: [0.5, 0.45, 0.05] as Vec3, reach: 3 })),
  ...both(add(portal.at as Vec3, [-0.8, 0, 1.5])).map((at) => ({ at, color: portalLight(at[0]), reach: 7 })),
];

/** A rectangle of a surface. `u` and `v` are unit vectors along its sides. */
export interface Face {
  origin: Vec3;
  u: Vec3;
  v: Vec3;
  normal: Vec3;
  width: number;
  height: number;
}

/**
 * How widely a sunbeam misses the map, in metres, or how deeply it is blocked if negative. Unlike a yes or no, this
 * varies smoothly, so the edge of a shadow stays straight between texels.
 */
export function sunlight(at: Vec3, among: readonly Solid[] = solids): number {
  let miss = 1;
  for (const s of among) {
    pierce(s, at, sun);
    if (span.far > 0.06) miss = Math.min(miss, Math.max(span.near, 0) - span.far);
  }
  return miss;
}

function distance(s: Solid, x: number, y: number, z: number): number {
  const dx = Math.max(s.min[0] - x, x - s.max[0], 0);
  const dy = Math.max(s.min[1] - y, y - s.max[1], 0);
  const dz = Math.max(s.min[2] - z, z - Math.min(s.max[2], roof(s, x, y)), 0);
  return Math.sqrt(dx * dx + dy * dy + dz * dz);
}

/** The share of the sky that reaches a point, judged by the room that there is in front of it. */
function openness(at: Vec3, normal: Vec3, among: readonly Solid[]): number {
  let open = 1;
  for (let out = shade / 2; out > 0.2; out /= 2) {
    let room = out;
    for (const s of among) {
      room = Math.min(room, distance(s, at[0] + normal[0] * out, at[1] + normal[1] * out, at[2] + normal[2] * out));
    }
    open -= 0.15 * (1 - room / out);
  }
  return open;
}

/** Red, green and blue hold half the light of the sky and the lamps. Alpha holds `sunlight`. */
export class Lightmap {
  readonly texels = new Uint8ClampedArray(lightmapSize * lightmapSize * 4);
  /** The place of a texel that is in the open, for what has no face of its own. */
  readonly open = [0.5 / lightmapSize, 0.5 / lightmapSize];
  #x = 1;
  #y = 0;
  #shelf = 1;

  constructor() {
    this.texels.set([80, 86, 98, 255]);
  }

  /** Lights a face, and returns where in the texture each point of it is. Tall faces should come first. */
  add(face: Face): (u: number, v: number) => number[] {
    const columns = Math.ceil(face.width * texelsPerMetre);
    const rows = Math.ceil(face.height * texelsPerMetre);
    if (this.#x + columns + 1 > lightmapSize) {
      this.#y += this.#shelf;
      this.#x = this.#shelf = 0;
    }
    const [x, y] = [this.#x, this.#y];
    if (y + rows + 1 > lightmapSize) throw new Error("The map has more surface than its lightmap holds.");
    this.#x += columns + 1;
    this.#shelf = Math.max(this.#shelf, rows + 1);

    for (let row = 0; row <= rows; row++) {
      const start = add(add(face.origin, face.normal, 0.02), face.v, (face.height * row) / rows);
      this.#light(face, start, columns, ((y + row) * lightmapSize + x) * 4);
    }
    return (u, v) => [
      (x + 0.5 + (u / face.width) * columns) / lightmapSize,
      (y + 0.5 + (v / face.height) * rows) / lightmapSize,
    ];
  }

  #light({ u, normal, width }: Face, start: Vec3, columns: number, offset: number): void {
    const end = add(start, u, width);
    const within = (s: Solid, margin: number, rise: number) =>
      [0, 1, 2].every((axis) => {
        const sweep = (sun[axis] / sun[2]) * rise;
        return (
          s.max[axis] + margin > Math.min(start[axis], end[axis]) + Math.min(sweep, 0) &&
          s.min[axis] - margin < Math.max(start[axis], end[axis]) + Math.max(sweep, 0)
        );
      });
    const near = solids.filter((s) => within(s, shade, 0));
    const sunward = dot(normal, sun) > 0 ? solids.filter((s) => within(s, 1, s.max[2] - start[2])) : [];
    // Blue comes down from the sky, and gold up from the sunlit floor. Walls differ by their bearing, so corners show.
    const up = normal[2];
    const level = 1 + 0.07 * normal[0] - 0.03 * normal[1];
    const sky: Vec3 = [(0.72 - 0.15 * up) * level, (0.71 - 0.07 * up) * level, (0.77 + 0.05 * up) * level];

    for (let column = 0; column <= columns; column++, offset += 4) {
      const at = add(start, u, (width * column) / columns);
      let color = add([0, 0, 0], sky, openness(at, normal, near));
      for (const light of lights) {
        const dx = light.at[0] - at[0];
        const dy = light.at[1] - at[1];
        const dz = light.at[2] - at[2];
        const fade = 1 - Math.sqrt(dx * dx + dy * dy + dz * dz) / light.reach;
        if (fade > 0 && dot([dx, dy, dz], normal) > 0) color = add(color, light.color, fade * fade);
      }
      for (let channel = 0; channel < 3; channel++) this.texels[offset + channel] = color[channel] * 128;
      this.texels[offset + 3] = 128 + 127 * sunlight(at, sunward);
    }
  }
}
