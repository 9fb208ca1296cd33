import { unit, type Vec3 } from "./vec";

/** Towards the sun. */
export const sun = unit([-0.5, 0.58, 0.6]);

/** The paint of the half of the map that `x` is in. */
export const paint = (x: number): Vec3 => (x > 0 ? [0.05, 0.58, 0.62] : [0.9, 0.33, 0.26]);

/** The light of that half's portal. */
export const portalLight = (x: number): Vec3 => (x > 0 ? [0.15, 0.85, 1] : [1, 0.42, 0.2]);

export const healing: Vec3 = [0.3, 1, 0.5];
export const white: Vec3 = [1, 1, 1];

/** A fighter's colour. Neighbouring numbers are far apart on the colour wheel. */
export function suit(color: number): Vec3 {
  const hue = (0.58 + color * 0.382) % 1;
  const channel = (shift: number) => {
    const level = Math.min(Math.max(Math.abs(((hue + shift) % 1) * 6 - 3) - 1, 0), 1);
    return 0.16 + 0.78 * level;
  };
  return [channel(0), channel(2 / 3), channel(1 / 3)];
}

/** A colour for CSS, made paler by `lighten` so that it reads on a dark panel. */
export function css(color: Vec3, lighten = 0): string {
  return `rgb(${color.map((c) => Math.round(255 * (c + (1 - c) * lighten))).join(" ")})`;
}
