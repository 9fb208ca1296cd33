// The twin of move.go, which has the reasons. Both must give the same bits, so keep the order of every operation.
import { halfX, halfY, pads, portal, solids, type Solid } from "./level";
import type { Body, Input } from "./types.gen";

const bodyRadius = 0.375;
const bodyHeight = 1.8;
export const eyeHeight = 1.62;
const stepHeight = 0.45;
const headroom = 0.01;

export const runSpeed = 7.5;
const groundAccel = 60;
const airAccel = 22.5;
const gravity = 22.5;
const jumpSpeed = 7.875;
export const padSpeed = 14.25;
export const padRadius = 1;

const portalDepth = 0.5;
const portalExit = 1.25;

export type Motion = Pick<Body, "x" | "y" | "z" | "velX" | "velY" | "velZ" | "grounded">;

/** Advances `m` by `dt`, and reports whether it went through a portal. */
export function move(m: Motion, input: Readonly<Input>, dt: number): boolean {
  accelerate(m, input, dt);
  slide(m, clamp(m.x + m.velX * dt, halfX - bodyRadius), clamp(m.y + m.velY * dt, halfY - bodyRadius));
  fall(m, dt);
  if (m.grounded && onPad(m)) {
    m.velZ = padSpeed;
    m.grounded = false;
  }
  return crossPortal(m);
}

/** Keeps `value` within `limit` of zero. */
export function clamp(value: number, limit: number): number {
  return Math.min(Math.max(value, -limit), limit);
}

/** The sine of n/65536 of a turn, as `geom.SinCos` finds it. */
function sine(n: number): number {
  n = ((n + 16384) & 65535) - 16384;
  const x = (n > 16384 ? 32768 - n : n) * (Math.PI / 32768);
  let sum = 1;
  for (let k = 10; k > 0; k -= 2) sum = 1 - (x * x * sum) / (k * (k + 1));
  return x * sum;
}

function accelerate(m: Motion, { forward, right, yaw, jump }: Readonly<Input>, dt: number): void {
  const push = Math.sqrt(forward * forward + right * right);
  if (push > 1) {
    forward /= push;
    right /= push;
  }
  if (m.grounded || push > 0) {
    const n = Math.floor(yaw * (32768 / Math.PI) + 0.5);
    const sin = sine(n);
    const cos = sine(n + 16384);
    let dx = (cos * forward + sin * right) * runSpeed - m.velX;
    let dy = (sin * forward - cos * right) * runSpeed - m.velY;
    const most = (m.grounded ? groundAccel : airAccel) * dt;
    const gap = Math.sqrt(dx * dx + dy * dy);
    if (gap > most) {
      dx = (dx * most) / gap;
      dy = (dy * most) / gap;
    }
    m.velX += dx;
    m.velY += dy;
  }
  if (m.grounded && jump) {
    m.velZ = jumpSpeed;
    m.grounded = false;
  }
}

function slide(m: Motion, x: number, y: number): void {
  for (const s of solids) {
    if (!blocked(m, s, x, m.y)) continue;
    x = stop(m.x, x, s.min[0], s.max[0]);
    m.velX = 0;
  }
  m.x = x;
  for (const s of solids) {
    if (!blocked(m, s, x, y)) continue;
    y = stop(m.y, y, s.min[1], s.max[1]);
    m.velY = 0;
  }
  m.y = y;
}

function covers({ min, max }: Solid, x: number, y: number): boolean {
  return x > min[0] - bodyRadius && x < max[0] + bodyRadius && y > min[1] - bodyRadius && y < max[1] + bodyRadius;
}

function blocked(m: Motion, s: Solid, x: number, y: number): boolean {
  return covers(s, x, y) && s.min[2] < m.z + bodyHeight - headroom && top(s, x, y) > m.z + stepHeight;
}

function stop(from: number, to: number, lo: number, hi: number): number {
  if (from <= lo - bodyRadius) return lo - bodyRadius;
  return from >= hi + bodyRadius ? hi + bodyRadius : to;
}

function top({ min, max, slope }: Solid, x: number, y: number): number {
  return max[2] - drop(slope[0], x, min[0], max[0]) - drop(slope[1], y, min[1], max[1]);
}

function drop(slope: number, at: number, lo: number, hi: number): number {
  return slope > 0 ? slope * Math.max(hi - bodyRadius - at, 0) : -slope * Math.max(at - bodyRadius - lo, 0);
}

function fall(m: Motion, dt: number): void {
  let floor = 0;
  let ceiling = Infinity;
  for (const s of solids) {
    if (!covers(s, m.x, m.y)) continue;
    const height = top(s, m.x, m.y);
    if (height <= m.z + stepHeight) floor = Math.max(floor, height);
    else if (s.min[2] > m.z) ceiling = Math.min(ceiling, s.min[2] - bodyHeight);
  }
  if (m.grounded && m.z - floor <= stepHeight) {
    m.z = floor;
    return;
  }
  m.velZ -= gravity * dt;
  m.z += m.velZ * dt;
  if (m.z > ceiling) {
    m.z = ceiling;
    m.velZ = Math.min(m.velZ, 0);
  }
  m.grounded = m.z <= floor && m.velZ <= 0;
  m.z = Math.max(m.z, floor);
  if (m.grounded) m.velZ = 0;
}

function onPad(m: Motion): boolean {
  return pads.some((p) => {
    const dx = m.x - p[0];
    const dy = m.y - p[1];
    return dx * dx + dy * dy < padRadius * padRadius && Math.abs(m.z - p[2]) < stepHeight;
  });
}

function crossPortal(m: Motion): boolean {
  const [x, across, z] = portal.at;
  const side = m.x < 0 ? -1 : 1;
  const y = side * across;
  if (Math.abs(m.x) < x - portalDepth || Math.abs(m.y - y) > portal.width / 2) return false;
  if (m.z + bodyHeight > z + portal.height) return false;
  m.x = -side * (x - portalExit);
  m.y = m.y - y - y;
  return true;
}
