export type Vec3 = [x: number, y: number, z: number];

export const add = (a: Vec3, b: Vec3, scale = 1): Vec3 => [
  a[0] + b[0] * scale,
  a[1] + b[1] * scale,
  a[2] + b[2] * scale,
];
export const sub = (a: Vec3, b: Vec3): Vec3 => add(a, b, -1);
export const times = (a: Vec3, scale: number): Vec3 => [a[0] * scale, a[1] * scale, a[2] * scale];
export const mix = (a: Vec3, b: Vec3, t: number): Vec3 => add(a, sub(b, a), t);
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const unit = (a: Vec3): Vec3 => times(a, 1 / (length(a) || 1));
export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** The unit vector that is turned by `yaw` from +x towards +y, and raised by `pitch`. */
export function direction(yaw: number, pitch: number): Vec3 {
  return [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)];
}

/** The inverse of `direction`. */
export function angles([x, y, z]: Vec3): { yaw: number; pitch: number } {
  return { yaw: Math.atan2(y, x), pitch: Math.atan2(z, Math.hypot(x, y)) };
}

/** The shorter turn from one angle to another. */
export function arc(from: number, to: number): number {
  return to - from - 2 * Math.PI * Math.round((to - from) / (2 * Math.PI));
}
