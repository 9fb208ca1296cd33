export const patternSize = 256;
/** How many metres of a surface one repeat of the texture covers. */
export const patternMetres = 4;

/** A number from 0 to 1 that looks random, and is the same on every page. */
export function hash(x: number, y = 0): number {
  let h = Math.imul(x + 1013, 0x27d4eb2d) ^ Math.imul(y + 7919, 0x165667b1);
  h = Math.imul(h ^ (h >>> 15), 0x2c1b3c6d);
  return ((h ^ (h >>> 13)) >>> 0) / 2 ** 32;
}

/** Smooth noise that repeats with the texture, with `cells` bumps across it. */
function noise(x: number, y: number, cells: number): number {
  const [u, v] = [(x * cells) / patternSize, (y * cells) / patternSize];
  const [i, j] = [Math.floor(u), Math.floor(v)];
  const ease = (a: number, b: number, t: number) => a + (b - a) * t * t * (3 - 2 * t);
  const row = (j: number) => ease(hash(i, j % cells), hash((i + 1) % cells, j % cells), u - i);
  return ease(row(j), row(j + 1), v - j);
}

/** The brightness of blocks of a size, with each course shifted along by `shift`. */
function blocks(x: number, y: number, width: number, height: number, shift: number): number {
  const course = Math.floor(y / height);
  x = (x + course * shift) % patternSize;
  const [u, v] = [x % width, y % height];
  if (u === 0 || v === 0) return 0.7;
  const bevel = u === 1 || v === height - 1 ? 0.05 : u === width - 1 || v === 1 ? -0.05 : 0;
  return 0.88 + 0.09 * hash(Math.floor(x / width), course) + bevel;
}

/** Red is masonry, green is paving, blue is planks, and alpha is noise for clouds and waves. */
export function patterns(): Uint8ClampedArray {
  const texels = new Uint8ClampedArray(patternSize * patternSize * 4);
  for (let y = 0, i = 0; y < patternSize; y++) {
    for (let x = 0; x < patternSize; x++) {
      const cloud = (noise(x, y, 4) * 8 + noise(x, y, 9) * 4 + noise(x, y, 20) * 2 + noise(x, y, 48)) / 15;
      const wear = (cloud - 0.5) * 0.1 + (hash(x, y) - 0.5) * 0.025;
      const chequer = ((x ^ y) & 64) === 0 ? 0 : -0.04;
      texels[i++] = 255 * (blocks(x, y, 64, 32, 32) + wear);
      texels[i++] = 255 * (blocks(x, y, 64, 64, 0) + wear + chequer);
      texels[i++] = 255 * (blocks(x, y, 256, 16, 96) + wear + (noise(x, (y * 16) % patternSize, 8) - 0.5) * 0.1);
      texels[i++] = 255 * cloud;
    }
  }
  return texels;
}
