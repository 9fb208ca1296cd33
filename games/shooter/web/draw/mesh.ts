// The map's solids as triangles.
import { roof, solids, type Solid } from "../level";
import { paint, sun } from "../palette";
import { add, cross, dot, length, sub, unit, type Vec3 } from "../vec";
import { Lightmap, type Face } from "./light";
import { patternMetres } from "./pattern";
import { scenery } from "./scenery";

/** The floats of each attribute of a vertex: place, both texture places, colour and sun, and pattern. */
export const meshLayout = [3, 4, 4, 3];

const masonry: Vec3 = [1, 0, 0];
const paving: Vec3 = [0, 1, 0];
const planks: Vec3 = [0, 0, 1];
const plain: Vec3 = [0, 0, 0];

const cream: Vec3 = [1, 0.93, 0.8];
const sandstone: Vec3 = [0.93, 0.76, 0.56];
const timber: Vec3 = [0.8, 0.55, 0.33];
const iron: Vec3 = [0.42, 0.3, 0.23];
const gold: Vec3 = [1, 0.76, 0.28];

/** A coat of colour on a face, up to a height in the world. */
type Coat = [upTo: number, color: Vec3, pattern: Vec3];

function coats({ look, min, max }: Solid, normal: Vec3): Coat[] {
  const tint = paint(min[0] + max[0]);
  if (look === "crate") {
    if (normal[2] !== 0 || min[2] > 0) return [[Infinity, timber, planks]];
    return [
      [0.14, iron, plain],
      [max[2] - 0.14, timber, planks],
      [Infinity, iron, plain],
    ];
  }
  if (look === "floor") return [[Infinity, [0.95, 0.83, 0.66], paving]];
  if (normal[2] !== 0) return [[Infinity, cream, paving]];
  if (look === "deck") {
    return [
      [min[2] > 0 ? 0 : Infinity, sandstone, masonry],
      [max[2] - 0.14, min[0] + max[0] === 0 ? gold : tint, plain],
      [Infinity, cream, plain],
    ];
  }
  const trim = min[0] + max[0] === 0 ? gold : tint;
  return [
    [look === "terrace" ? 0 : 1, trim, masonry],
    [look === "terrace" ? 0 : 1.12, cream, plain],
    [max[2] - 0.5, look === "pillar" ? cream : sandstone, masonry],
    [max[2] - 0.3, trim, plain],
    [Infinity, cream, plain],
  ];
}

function faces(s: Solid): Face[] {
  const { min, max } = s;
  const rectangle = (origin: Vec3, across: Vec3, up: Vec3): Face => {
    const [u, v] = [unit(across), unit(up)];
    return { origin, u, v, normal: cross(u, v), width: length(across), height: length(up) };
  };
  const [dx, dy, dz] = sub(max, min);
  const up: Vec3 = [0, 0, dz];
  const all = [
    rectangle([min[0], min[1], roof(s, min[0], min[1])], [dx, 0, dx * s.slope[0]], [0, dy, dy * s.slope[1]]),
    rectangle(min, [dx, 0, 0], up),
    rectangle([max[0], min[1], min[2]], [0, dy, 0], up),
    rectangle([max[0], max[1], min[2]], [-dx, 0, 0], up),
    rectangle([min[0], max[1], min[2]], [0, -dy, 0], up),
  ];
  if (min[2] > 0) all.push(rectangle([min[0], max[1], min[2]], [dx, 0, 0], [0, -dy, 0]));
  return all;
}

/** Whether a solid lies against the whole width of an upright face. Drawn there, the face would show as a seam. */
function abuts({ origin, normal, u, width }: Face, { min, max, slope }: Solid): boolean {
  const touches = ([x, y]: Vec3) => x > min[0] && x < max[0] && y > min[1] && y < max[1];
  const start = add(origin, normal, 0.01);
  return !slope[0] && !slope[1] && touches(add(start, u, 0.01)) && touches(add(start, u, width - 0.01));
}

/** Builds the vertices of all that never moves, and their light. */
export function buildMesh(): { vertices: Float32Array; lightmap: Lightmap } {
  const out: number[] = [];
  const lightmap = new Lightmap();
  const all = solids.flatMap((solid) => faces(solid).map((face) => ({ solid, face })));
  const parts = all
    .sort((a, b) => b.face.height - a.face.height)
    .map((part) => ({ ...part, lit: lightmap.add(part.face) }));

  // The floor goes last, so that the depth test spares the pixels of it that are covered.
  for (const { solid, face, lit } of parts.reverse()) {
    const upright = face.normal[2] === 0;
    const facing = Math.max(dot(face.normal, sun), 0);
    const strip = (from: number, to: number, color: Vec3, pattern: Vec3) => {
      for (const corner of [0, 1, 3, 0, 3, 2]) {
        const u = (corner & 1) * face.width;
        const foot = add(face.origin, face.u, u);
        const v = Math.min(corner & 2 ? to : from, upright ? roof(solid, foot[0], foot[1]) - foot[2] : Infinity);
        const at = add(foot, face.v, v);
        const tile = [dot(at, face.u) / patternMetres, dot(at, face.v) / patternMetres];
        out.push(...at, ...lit(u, v), ...tile, ...color, facing, ...pattern);
      }
    };
    const layers = coats(solid, face.normal);
    if (!upright) {
      strip(0, face.height, layers[0][1], layers[0][2]);
      continue;
    }
    const covers = solids.filter((other) => abuts(face, other));
    const [base, top] = [solid.min[2], solid.max[2]];
    const cuts = [base, top, ...layers.map(([upTo]) => upTo), ...covers.flatMap((s) => [s.min[2], s.max[2]])];
    const heights = [...new Set(cuts)].filter((z) => z >= base && z <= top).sort((a, b) => a - b);
    heights.slice(1).forEach((to, i) => {
      if (covers.some((s) => s.min[2] < to && to <= s.max[2])) return;
      const [, color, pattern] = layers.find(([upTo]) => upTo >= to)!;
      strip(heights[i] - base, to - base, color, pattern);
    });
  }

  const floor = parts[parts.length - 1];
  scenery({
    triangle(corners, color) {
      const facing = dot(unit(cross(sub(corners[1], corners[0]), sub(corners[2], corners[0]))), sun);
      for (const at of corners) out.push(...at, ...lightmap.open, 0, 0, ...color, Math.max(facing, 0), ...plain);
    },
    inlay(corners, color) {
      for (const [x, y] of corners) {
        const light = floor.lit(x - floor.face.origin[0], y - floor.face.origin[1]);
        out.push(x, y, 0.012, ...light, x / patternMetres, y / patternMetres, ...color, sun[2], ...paving);
      }
    },
  });
  return { vertices: new Float32Array(out), lightmap };
}
