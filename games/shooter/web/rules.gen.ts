// Code generated from the game's Predict methods. DO NOT EDIT.

import type { RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  bodies: Predict,
};

export const reloadTicks: number = 8;
/**
 * bodyRadius, like every wall, is a whole number of position steps, so
 * rounding never pushes a body into a wall that it rests against.
 */
export const bodyRadius: number = 0.375;
export const padSpeed: number = 14.25;
export const cellSize: number = 2;
export const runSpeed: number = 7.5;
export const airAccel: number = 22.5;
export const groundAccel: number = 60;
export const jumpSpeed: number = 7.875;
export const stepHeight: number = 0.45;
export const bodyHeight: number = 1.8;
export const gravity: number = 22.5;
export const padRadius: number = 1;
/**
 * A portal takes a body within portalDepth of its wall, and puts it down
 * portalExit from the other, well clear of being taken back.
 */
export const portalDepth: number = 0.5;
export const portalExit: number = 1.25;
/** headroom absorbs the rounding of a height that rests against a ceiling. */
export const headroom: number = 0.01;

/** Predict is the part of a player's input that the page runs too. */
export function Predict(b: Body, input: Input, s: RuleStep<Types>): void {
  if (step(b, input, s.dt)) {
    s.teleport();
  }
}

/** step reloads and moves the body, and reports whether it went through a portal. */
export function step(b: Body, input: Input, dt: number): boolean {
  input = able(b, input);
  b.cooldown = Math.max(go.int(b.cooldown - 1), 0);
  if (input.fire && b.cooldown === 0) {
    b.cooldown = reloadTicks;
  }
  return move(temple, b, input, dt);
}

/** able returns what the body can do of an input: nothing, while it is down. */
export function able(b: Body, input: Input): Input {
  if (b.health === 0) {
    return { forward: 0, right: 0, yaw: 0, pitch: 0, jump: false, fire: false };
  }
  return copyInput(input);
}

/** move advances m by dt, and reports whether it went through a portal. */
export function move(l: Level, m: Motion, input: Input, dt: number): boolean {
  const near = around(l, m.x, m.y);
  accelerate(m, input, dt);
  slide(m, near, clamp(m.x + m.velX * dt, l.halfX - bodyRadius), clamp(m.y + m.velY * dt, l.halfY - bodyRadius));
  fall(m, near, dt);
  if (m.grounded && onPad(l, feet(m))) {
    m.velZ = padSpeed;
    m.grounded = false;
  }
  return crossPortal(l, m);
}

/** around returns the solids near a point, in the file's order. */
export function around(l: Level, x: number, y: number): Ramp[] {
  [x, y] = [clamp(x, l.halfX) + l.halfX, clamp(y, l.halfY) + l.halfY];
  return go.at(l.cells, go.int(go.int(go.trunc(y / cellSize) * l.columns) + go.trunc(x / cellSize)));
}

export function accelerate(m: Motion, input: Input, dt: number): void {
  let forward = input.forward;
  let right = input.right;
  const push = Math.sqrt(forward * forward + right * right);
  if (push > 1) {
    [forward, right] = [forward / push, right / push];
  }
  // With no key held a body stops on the ground, and coasts in the air.
  if (m.grounded || push > 0) {
    const [sin, cos] = SinCos(input.yaw);
    let dx = (cos * forward + sin * right) * runSpeed - m.velX;
    let dy = (sin * forward - cos * right) * runSpeed - m.velY;
    let most = airAccel * dt;
    if (m.grounded) {
      most = groundAccel * dt;
    }
    const gap = Math.sqrt(dx * dx + dy * dy);
    if (gap > most) {
      [dx, dy] = [dx * most / gap, dy * most / gap];
    }
    m.velX += dx;
    m.velY += dy;
  }
  if (m.grounded && input.jump) {
    m.velZ = jumpSpeed;
    m.grounded = false;
  }
}

/** clamp keeps v within limit of zero. */
export function clamp(v: number, limit: number): number {
  return Math.min(Math.max(v, -limit), limit);
}

/** slide goes to (x, y) one axis at a time, stopping each at the first wall. */
export function slide(m: Motion, near: Ramp[], x: number, y: number): void {
  for (const s of near) {
    if (blocked(m, s, x, m.y)) {
      x = stop(m.x, x, s.min.x, s.max.x);
      m.velX = 0;
    }
  }
  m.x = x;
  for (const s of near) {
    if (blocked(m, s, x, y)) {
      y = stop(m.y, y, s.min.y, s.max.y);
      m.velY = 0;
    }
  }
  m.y = y;
}

/**
 * fall applies gravity. Whether a body stands is state of its own and is never
 * inferred from its height, which rounding leaves a little off the floor.
 */
export function fall(m: Motion, near: Ramp[], dt: number): void {
  let floor = 0;
  let ceiling = Infinity;
  for (const s of near) {
    if (!covers(s, m.x, m.y, bodyRadius)) {
      continue;
    }
    const height = top(s, m.x, m.y);
    if (height <= m.z + stepHeight) {
      floor = Math.max(floor, height);
    } else if (s.min.z > m.z) {
      ceiling = Math.min(ceiling, s.min.z - bodyHeight);
    }
  }
  if (m.grounded && m.z - floor <= stepHeight) {
    m.z = floor;
    return;
  }
  m.velZ -= gravity * dt;
  m.z += m.velZ * dt;
  if (m.z > ceiling) {
    [m.z, m.velZ] = [ceiling, Math.min(m.velZ, 0)];
  }
  m.grounded = m.z <= floor && m.velZ <= 0;
  m.z = Math.max(m.z, floor);
  if (m.grounded) {
    m.velZ = 0;
  }
}

export function feet(m: Motion): Vec {
  return { x: m.x, y: m.y, z: m.z };
}

export function onPad(l: Level, feet2: Vec): boolean {
  for (const p of l.pads) {
    const dx = feet2.x - p.x;
    const dy = feet2.y - p.y;
    if (dx * dx + dy * dy < 1 /* padRadius * padRadius */ && Math.abs(feet2.z - p.z) < stepHeight) {
      return true;
    }
  }
  return false;
}

/**
 * crossPortal moves a body that has reached a portal to the other one. The two
 * face each other, so it keeps its heading and its player's aim is left alone.
 */
export function crossPortal(l: Level, m: Motion): boolean {
  const side = go.copysign(1, m.x);
  const y = side * l.portal.y;
  if (Math.abs(m.x) < l.portal.x - portalDepth || Math.abs(m.y - y) > l.portalWidth / 2 || m.z + bodyHeight > l.portal.z + l.portalHeight) {
    return false;
  }
  [m.x, m.y] = [-side * (l.portal.x - portalExit), m.y - y - y];
  return true;
}

/**
 * SinCos returns the sine and cosine of an angle, rounded first to one of the
 * 65,536 directions of a 16-bit angle field. They are within 1e-6 of the truth.
 * It uses only arithmetic that IEEE 754 defines to the bit, so every processor
 * and every browser get the same result, which [math.Sincos] does not promise.
 */
export function SinCos(angle: number): [number, number] {
  const n = go.trunc(Math.floor(angle * 10430.378350470453 /* 32768 / math.Pi */ + 0.5));
  return [sine(n), sine(go.int(n + 16384))];
}

export function blocked(m: Motion, s: Ramp, x: number, y: number): boolean {
  return covers(s, x, y, bodyRadius) && s.min.z < m.z + bodyHeight - headroom && top(s, x, y) > m.z + stepHeight;
}

/**
 * stop returns where a body that goes from one place to another meets the solid
 * between lo and hi. A body that began inside, on a map that has changed, walks out.
 */
export function stop(from: number, to: number, lo: number, hi: number): number {
  if (from <= lo - bodyRadius) {
    return lo - bodyRadius;
  } else if (from >= hi + bodyRadius) {
    return hi + bodyRadius;
  }
  return to;
}

/** covers reports whether s overlaps, seen from above, the square that reaches r from (x, y). */
export function covers(s: Ramp, x: number, y: number, r: number): boolean {
  return x > s.min.x - r && x < s.max.x + r && y > s.min.y - r && y < s.max.y + r;
}

/** top returns the height at which a body at (x, y) stands on s. */
export function top(s: Ramp, x: number, y: number): number {
  return s.max.z - drop(s.slopeX, x, s.min.x, s.max.x) - drop(s.slopeY, y, s.min.y, s.max.y);
}

/** sine returns the sine of n/65536 of a turn, by its Taylor series. */
export function sine(n: number): number {
  n = go.int((go.int(n + 16384) & 65535) - 16384);
  if (n > 16384) {
    n = go.int(32768 - n);
  }
  const x = n * 0.00009587379924285257 /* math.Pi / 32768 */;
  let sum = 1;
  for (let k = 10; k > 0; k -= 2) {
    sum = 1 - x * x * sum / (k * (k + 1));
  }
  return x * sum;
}

/** drop returns how far below a slope's peak the uphill edge of a body is. */
export function drop(slope: number, at: number, lo: number, hi: number): number {
  if (slope > 0) {
    return slope * Math.max(hi - bodyRadius - at, 0);
  }
  return -slope * Math.max(at - bodyRadius - lo, 0);
}

/** body is a fighter in the arena. It is sent only to those who could see it. */
export interface Body {
  x: number;
  y: number;
  z: number;
  velX: number;
  velY: number;
  velZ: number;
  grounded: boolean;
  yaw: number;
  pitch: number;
  stride: number;
  health: number;
  shielded: boolean;
  shots: number;
  cooldown: number;
  life: number;
}

/** input is what a player, or a bot, does in one tick. */
export interface Input {
  forward: number;
  right: number;
  yaw: number;
  pitch: number;
  jump: boolean;
  fire: boolean;
}

/**
 * level is the map, which web/level.ts reads from the same file. It never
 * changes, so all rooms share one.
 */
export interface Level {
  halfX: number;
  halfY: number;
  pads: Vec[];
  portal: Vec;
  portalWidth: number;
  portalHeight: number;
  cells: Ramp[][];
  columns: number;
}

/** Vec is a point or a direction. */
export interface Vec {
  x: number;
  y: number;
  z: number;
}

/**
 * Ramp is a box whose top is cut to a slope. The top touches Max.Z at its
 * highest, and rises by SlopeX along X and SlopeY along Y. With no slope it is the box.
 */
export interface Ramp {
  min: Vec;
  max: Vec;
  slopeX: number;
  slopeY: number;
}

/** motion is the part of a body that a client predicts. */
export interface Motion {
  x: number;
  y: number;
  z: number;
  velX: number;
  velY: number;
  velZ: number;
  grounded: boolean;
}

function copyInput(from: Input): Input {
  return {
    forward: from.forward,
    right: from.right,
    yaw: from.yaw,
    pitch: from.pitch,
    jump: from.jump,
    fire: from.fire,
  };
}

/** What Go does and JavaScript does not. */
const go = {
  /** Checks a 64-bit integer, which is exact here only within ±2^53. Adding 0 turns -0 into 0. */
  int(x: number): number {
    if (Math.abs(x) <= Number.MAX_SAFE_INTEGER) return x + 0;
    throw new RangeError("an integer in a rule is past 2^53: use int32 or uint32, which wrap");
  },

  /** Converts a float to an integer. Out of range, Go's result depends on the processor. */
  trunc(x: number, min = -Number.MAX_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER): number {
    const whole = Math.trunc(x) + 0;
    if (whole >= min && whole <= max) return whole;
    throw new RangeError(`${x} does not fit the integer that a rule converts it to`);
  },

  signbit(x: number): boolean {
    if (Number.isNaN(x)) throw new RangeError("a rule takes the sign of NaN, which depends on the processor");
    return x < 0 || Object.is(x, -0);
  },

  copysign(x: number, sign: number): number {
    return go.signbit(sign) ? -Math.abs(x) : Math.abs(x);
  },

  index(i: number, length: number): number {
    if (i >= 0 && i < length) return i;
    throw new RangeError(`index out of range [${i}] with length ${length}`);
  },

  at<T>(list: readonly T[], i: number): T {
    return list[go.index(i, list.length)]!;
  },
};

const ramp: Ramp = { min: { x: -27, y: -21, z: -3 }, max: { x: 27, y: 21, z: 0 }, slopeX: 0, slopeY: 0 };
const ramp2: Ramp = { min: { x: -26, y: -21, z: 0 }, max: { x: 26, y: -20, z: 1 }, slopeX: -0, slopeY: -0 };
const ramp3: Ramp = { min: { x: -27, y: -21, z: 0 }, max: { x: -26, y: -9, z: 1 }, slopeX: -0, slopeY: -0 };
const ramp4: Ramp = { min: { x: -13, y: -20, z: 0 }, max: { x: -8, y: -17, z: 4.5 }, slopeX: -0, slopeY: -0 };
const ramp5: Ramp = { min: { x: -2, y: -17, z: 0 }, max: { x: -1, y: -16, z: 4.5 }, slopeX: -0, slopeY: -0 };
const ramp6: Ramp = { min: { x: -2.5, y: -17, z: 4.5 }, max: { x: 9.5, y: -16, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp7: Ramp = { min: { x: 3, y: -17, z: 0 }, max: { x: 4, y: -16, z: 4.5 }, slopeX: -0, slopeY: -0 };
const ramp8: Ramp = { min: { x: 8, y: -17, z: 0 }, max: { x: 9, y: -16, z: 4.5 }, slopeX: -0, slopeY: -0 };
const ramp9: Ramp = { min: { x: 26, y: -21, z: 0 }, max: { x: 27, y: -9, z: 1 }, slopeX: 0, slopeY: 0 };
const ramp10: Ramp = { min: { x: -22, y: -16, z: 0 }, max: { x: -20, y: -14, z: 1 }, slopeX: -0, slopeY: -0 };
const ramp11: Ramp = { min: { x: -0.5, y: -16, z: 4.5 }, max: { x: -0, y: -13, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp12: Ramp = { min: { x: 1.5, y: -16, z: 4.5 }, max: { x: 2, y: -13, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp13: Ramp = { min: { x: 3.5, y: -16, z: 4.5 }, max: { x: 4, y: -13, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp14: Ramp = { min: { x: 5.5, y: -16, z: 4.5 }, max: { x: 6, y: -13, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp15: Ramp = { min: { x: 7.5, y: -16, z: 4.5 }, max: { x: 8, y: -13, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp16: Ramp = { min: { x: 17, y: -16, z: 0 }, max: { x: 19, y: -13, z: 2 }, slopeX: 0, slopeY: 0 };
const ramp17: Ramp = { min: { x: 19, y: -15, z: 0 }, max: { x: 21, y: -13, z: 1 }, slopeX: 0, slopeY: 0 };
const ramp18: Ramp = { min: { x: -16, y: -13, z: 0 }, max: { x: -13, y: -6, z: 3 }, slopeX: -0, slopeY: 0.4285714285714286 };
const ramp19: Ramp = { min: { x: -13, y: -13, z: 0 }, max: { x: -12, y: -1.5, z: 6.5 }, slopeX: -0, slopeY: -0 };
const ramp20: Ramp = { min: { x: -12, y: -13, z: 0 }, max: { x: -3, y: -12, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp21: Ramp = { min: { x: -3, y: -13, z: 3.5 }, max: { x: -0, y: -12, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp22: Ramp = { min: { x: -0, y: -13, z: 0 }, max: { x: 8, y: -12, z: 5 }, slopeX: -0, slopeY: -0 };
const ramp23: Ramp = { min: { x: 12, y: -13, z: 0 }, max: { x: 13, y: -9, z: 6.5 }, slopeX: 0, slopeY: 0 };
const ramp24: Ramp = { min: { x: -27, y: -9, z: 0 }, max: { x: -26, y: 9, z: 7 }, slopeX: -0, slopeY: -0 };
const ramp25: Ramp = { min: { x: -26, y: -10, z: 0 }, max: { x: -20, y: -9, z: 4.5 }, slopeX: -0, slopeY: -0 };
const ramp26: Ramp = { min: { x: 0.5, y: -9.5, z: 0 }, max: { x: 3.5, y: -3.5, z: 3 }, slopeX: -0, slopeY: 0.5 };
const ramp27: Ramp = { min: { x: 12, y: -9, z: 3.5 }, max: { x: 13, y: -6, z: 6.5 }, slopeX: 0, slopeY: 0 };
const ramp28: Ramp = { min: { x: 23, y: -9, z: 2.5 }, max: { x: 26, y: -3, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp29: Ramp = { min: { x: 23, y: -9, z: 0 }, max: { x: 24, y: -8, z: 2.5 }, slopeX: 0, slopeY: 0 };
const ramp30: Ramp = { min: { x: 26, y: -9, z: 0 }, max: { x: 27, y: 9, z: 7 }, slopeX: 0, slopeY: 0 };
const ramp31: Ramp = { min: { x: -8, y: -7, z: 0 }, max: { x: -6, y: -4, z: 2 }, slopeX: -0, slopeY: -0 };
const ramp32: Ramp = { min: { x: -6, y: -7, z: 0 }, max: { x: -4, y: -5, z: 1 }, slopeX: -0, slopeY: -0 };
const ramp33: Ramp = { min: { x: -18, y: -6, z: 0 }, max: { x: -13, y: 4, z: 3 }, slopeX: -0, slopeY: -0 };
const ramp34: Ramp = { min: { x: -18, y: -6, z: 3 }, max: { x: -17, y: -2, z: 4 }, slopeX: -0, slopeY: -0 };
const ramp35: Ramp = { min: { x: 12, y: -6, z: 0 }, max: { x: 13, y: -1.5, z: 6.5 }, slopeX: 0, slopeY: 0 };
const ramp36: Ramp = { min: { x: -3.5, y: -3.5, z: 2.5 }, max: { x: 3.5, y: 3.5, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp37: Ramp = { min: { x: 13, y: -4, z: 0 }, max: { x: 18, y: 6, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp38: Ramp = { min: { x: 18, y: -4, z: 2.5 }, max: { x: 23, y: -2, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp39: Ramp = { min: { x: 23, y: -3, z: 2.5 }, max: { x: 24, y: -2, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp40: Ramp = { min: { x: -13, y: -1.5, z: 0 }, max: { x: -12, y: 1.5, z: 3 }, slopeX: -0, slopeY: -0 };
const ramp41: Ramp = { min: { x: -13, y: -1.5, z: 6 }, max: { x: -12, y: 1.5, z: 6.5 }, slopeX: -0, slopeY: -0 };
const ramp42: Ramp = { min: { x: -12, y: -1.5, z: 2.5 }, max: { x: -3.5, y: 1.5, z: 3 }, slopeX: -0, slopeY: -0 };
const ramp43: Ramp = { min: { x: -1, y: -1, z: 0 }, max: { x: 1, y: 1, z: 8 }, slopeX: 0, slopeY: 0 };
const ramp44: Ramp = { min: { x: 3.5, y: -1.5, z: 2.5 }, max: { x: 12, y: 1.5, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp45: Ramp = { min: { x: 12, y: -1.5, z: 0 }, max: { x: 13, y: 1.5, z: 3 }, slopeX: 0, slopeY: 0 };
const ramp46: Ramp = { min: { x: 12, y: -1.5, z: 6 }, max: { x: 13, y: 1.5, z: 6.5 }, slopeX: 0, slopeY: 0 };
const ramp47: Ramp = { min: { x: -26, y: 3, z: 2.5 }, max: { x: -23, y: 9, z: 3 }, slopeX: -0, slopeY: -0 };
const ramp48: Ramp = { min: { x: -23, y: 2, z: 2.5 }, max: { x: -18, y: 4, z: 3 }, slopeX: -0, slopeY: -0 };
const ramp49: Ramp = { min: { x: -24, y: 2, z: 2.5 }, max: { x: -23, y: 3, z: 3 }, slopeX: -0, slopeY: -0 };
const ramp50: Ramp = { min: { x: -13, y: 1.5, z: 0 }, max: { x: -12, y: 6, z: 6.5 }, slopeX: -0, slopeY: -0 };
const ramp51: Ramp = { min: { x: 12, y: 1.5, z: 0 }, max: { x: 13, y: 13, z: 6.5 }, slopeX: 0, slopeY: 0 };
const ramp52: Ramp = { min: { x: 17, y: 2, z: 3 }, max: { x: 18, y: 6, z: 4 }, slopeX: 0, slopeY: 0 };
const ramp53: Ramp = { min: { x: -3.5, y: 3.5, z: 0 }, max: { x: -0.5, y: 9.5, z: 3 }, slopeX: 0, slopeY: -0.5 };
const ramp54: Ramp = { min: { x: 4, y: 5, z: 0 }, max: { x: 6, y: 7, z: 1 }, slopeX: 0, slopeY: 0 };
const ramp55: Ramp = { min: { x: 6, y: 4, z: 0 }, max: { x: 8, y: 7, z: 2 }, slopeX: 0, slopeY: 0 };
const ramp56: Ramp = { min: { x: -13, y: 6, z: 3.5 }, max: { x: -12, y: 9, z: 6.5 }, slopeX: -0, slopeY: -0 };
const ramp57: Ramp = { min: { x: 13, y: 6, z: 0 }, max: { x: 16, y: 13, z: 3 }, slopeX: 0, slopeY: -0.4285714285714286 };
const ramp58: Ramp = { min: { x: -24, y: 8, z: 0 }, max: { x: -23, y: 9, z: 2.5 }, slopeX: -0, slopeY: -0 };
const ramp59: Ramp = { min: { x: -27, y: 9, z: 0 }, max: { x: -26, y: 21, z: 1 }, slopeX: -0, slopeY: -0 };
const ramp60: Ramp = { min: { x: -13, y: 9, z: 0 }, max: { x: -12, y: 13, z: 6.5 }, slopeX: -0, slopeY: -0 };
const ramp61: Ramp = { min: { x: 20, y: 9, z: 0 }, max: { x: 26, y: 10, z: 4.5 }, slopeX: 0, slopeY: 0 };
const ramp62: Ramp = { min: { x: 26, y: 9, z: 0 }, max: { x: 27, y: 21, z: 1 }, slopeX: 0, slopeY: 0 };
const ramp63: Ramp = { min: { x: -21, y: 13, z: 0 }, max: { x: -19, y: 15, z: 1 }, slopeX: -0, slopeY: -0 };
const ramp64: Ramp = { min: { x: -19, y: 13, z: 0 }, max: { x: -17, y: 16, z: 2 }, slopeX: -0, slopeY: -0 };
const ramp65: Ramp = { min: { x: -8, y: 12, z: 0 }, max: { x: 0, y: 13, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp66: Ramp = { min: { x: -8, y: 13, z: 4.5 }, max: { x: -7.5, y: 16, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp67: Ramp = { min: { x: -6, y: 13, z: 4.5 }, max: { x: -5.5, y: 16, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp68: Ramp = { min: { x: -4, y: 13, z: 4.5 }, max: { x: -3.5, y: 16, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp69: Ramp = { min: { x: -2, y: 13, z: 4.5 }, max: { x: -1.5, y: 16, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp70: Ramp = { min: { x: 0, y: 12, z: 3.5 }, max: { x: 3, y: 13, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp71: Ramp = { min: { x: 0, y: 13, z: 4.5 }, max: { x: 0.5, y: 16, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp72: Ramp = { min: { x: 3, y: 12, z: 0 }, max: { x: 12, y: 13, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp73: Ramp = { min: { x: 20, y: 14, z: 0 }, max: { x: 22, y: 16, z: 1 }, slopeX: 0, slopeY: 0 };
const ramp74: Ramp = { min: { x: -9, y: 16, z: 0 }, max: { x: -8, y: 17, z: 4.5 }, slopeX: 0, slopeY: 0 };
const ramp75: Ramp = { min: { x: -9.5, y: 16, z: 4.5 }, max: { x: 2.5, y: 17, z: 5 }, slopeX: 0, slopeY: 0 };
const ramp76: Ramp = { min: { x: -4, y: 16, z: 0 }, max: { x: -3, y: 17, z: 4.5 }, slopeX: 0, slopeY: 0 };
const ramp77: Ramp = { min: { x: 1, y: 16, z: 0 }, max: { x: 2, y: 17, z: 4.5 }, slopeX: 0, slopeY: 0 };
const ramp78: Ramp = { min: { x: 8, y: 17, z: 0 }, max: { x: 13, y: 20, z: 4.5 }, slopeX: 0, slopeY: 0 };
const ramp79: Ramp = { min: { x: -26, y: 20, z: 0 }, max: { x: 26, y: 21, z: 1 }, slopeX: 0, slopeY: 0 };
export const temple: Level = {
  halfX: 26,
  halfY: 20,
  pads: [
    { x: 7.5, y: -4.5, z: 0 }, { x: -7.5, y: 4.5, z: 0 }, { x: 24.5, y: -11.5, z: 0 }, { x: -24.5, y: 11.5, z: 0 },
  ],
  portal: { x: 26, y: 3, z: 0 },
  portalWidth: 3.5,
  portalHeight: 3.25,
  cells: [
    [ramp, ramp2, ramp3], [ramp, ramp2], [ramp, ramp2], [ramp, ramp2], [ramp, ramp2], [ramp, ramp4, ramp2],
    [ramp, ramp4, ramp2], [ramp, ramp4, ramp2], [ramp, ramp4, ramp2], [ramp, ramp4, ramp2], [ramp, ramp2],
    [ramp, ramp5, ramp6, ramp2], [ramp, ramp5, ramp6, ramp2], [ramp, ramp7, ramp5, ramp6, ramp2],
    [ramp, ramp7, ramp6, ramp2], [ramp, ramp7, ramp6, ramp2], [ramp, ramp8, ramp6, ramp2],
    [ramp, ramp8, ramp6, ramp2], [ramp, ramp8, ramp6, ramp2], [ramp, ramp2], [ramp, ramp2], [ramp, ramp2],
    [ramp, ramp2], [ramp, ramp2], [ramp, ramp2], [ramp, ramp2, ramp9], [ramp, ramp2, ramp9], [ramp, ramp3],
    [ramp, ramp10], [ramp, ramp10], [ramp, ramp10], [ramp], [ramp, ramp4], [ramp, ramp4], [ramp, ramp4],
    [ramp, ramp4], [ramp, ramp4], [ramp], [ramp, ramp5, ramp6], [ramp, ramp5, ramp6, ramp11],
    [ramp, ramp7, ramp5, ramp6, ramp12, ramp11], [ramp, ramp7, ramp6, ramp13, ramp12],
    [ramp, ramp7, ramp6, ramp14, ramp13], [ramp, ramp8, ramp6, ramp15, ramp14], [ramp, ramp8, ramp6, ramp15],
    [ramp, ramp8, ramp6], [ramp], [ramp, ramp16], [ramp, ramp16, ramp17], [ramp, ramp16, ramp17],
    [ramp, ramp16, ramp17], [ramp, ramp17], [ramp, ramp9], [ramp, ramp9], [ramp, ramp3], [ramp, ramp10],
    [ramp, ramp10], [ramp, ramp10], [ramp, ramp18], [ramp, ramp19, ramp18, ramp4],
    [ramp, ramp19, ramp20, ramp18, ramp4], [ramp, ramp19, ramp20, ramp18, ramp4], [ramp, ramp20, ramp4],
    [ramp, ramp20, ramp4], [ramp, ramp20, ramp21], [ramp, ramp20, ramp21, ramp5, ramp6],
    [ramp, ramp20, ramp22, ramp21, ramp5, ramp6, ramp11],
    [ramp, ramp22, ramp21, ramp7, ramp5, ramp6, ramp12, ramp11], [ramp, ramp22, ramp7, ramp6, ramp13, ramp12],
    [ramp, ramp22, ramp7, ramp6, ramp14, ramp13], [ramp, ramp22, ramp8, ramp6, ramp15, ramp14],
    [ramp, ramp22, ramp8, ramp6, ramp15], [ramp, ramp23, ramp8, ramp6], [ramp, ramp23], [ramp, ramp23, ramp16],
    [ramp, ramp16, ramp17], [ramp, ramp16, ramp17], [ramp, ramp16, ramp17], [ramp, ramp17], [ramp, ramp9],
    [ramp, ramp9], [ramp, ramp3], [ramp, ramp10], [ramp, ramp10], [ramp, ramp10], [ramp, ramp18],
    [ramp, ramp19, ramp18], [ramp, ramp19, ramp20, ramp18], [ramp, ramp19, ramp20, ramp18], [ramp, ramp20],
    [ramp, ramp20], [ramp, ramp20, ramp21], [ramp, ramp20, ramp21], [ramp, ramp20, ramp22, ramp21, ramp11],
    [ramp, ramp22, ramp21, ramp12, ramp11], [ramp, ramp22, ramp13, ramp12], [ramp, ramp22, ramp14, ramp13],
    [ramp, ramp22, ramp15, ramp14], [ramp, ramp22, ramp15], [ramp, ramp23], [ramp, ramp23], [ramp, ramp23, ramp16],
    [ramp, ramp16, ramp17], [ramp, ramp16, ramp17], [ramp, ramp16, ramp17], [ramp, ramp17], [ramp, ramp9],
    [ramp, ramp9], [ramp, ramp24, ramp25, ramp3], [ramp, ramp25], [ramp, ramp25], [ramp, ramp25], [ramp, ramp18],
    [ramp, ramp19, ramp18], [ramp, ramp19, ramp20, ramp18], [ramp, ramp19, ramp20, ramp18], [ramp, ramp20],
    [ramp, ramp20], [ramp, ramp20, ramp21], [ramp, ramp20, ramp21], [ramp, ramp20, ramp22, ramp21, ramp26, ramp11],
    [ramp, ramp22, ramp21, ramp26, ramp12, ramp11], [ramp, ramp22, ramp26, ramp13, ramp12],
    [ramp, ramp22, ramp26, ramp14, ramp13], [ramp, ramp22, ramp15, ramp14], [ramp, ramp22, ramp15],
    [ramp, ramp23, ramp27], [ramp, ramp23, ramp27], [ramp, ramp23, ramp27, ramp16], [ramp, ramp16, ramp17],
    [ramp, ramp16, ramp17], [ramp, ramp28, ramp29, ramp16, ramp17], [ramp, ramp28, ramp29, ramp17],
    [ramp, ramp30, ramp28, ramp29, ramp9], [ramp, ramp30, ramp28, ramp9], [ramp, ramp24, ramp25, ramp3],
    [ramp, ramp25], [ramp, ramp25], [ramp, ramp25], [ramp, ramp18], [ramp, ramp19, ramp18], [ramp, ramp19, ramp18],
    [ramp, ramp19, ramp18], [ramp, ramp31], [ramp, ramp32, ramp31], [ramp, ramp32, ramp31], [ramp, ramp32],
    [ramp, ramp26], [ramp, ramp26], [ramp, ramp26], [ramp, ramp26], [ramp], [ramp], [ramp, ramp23, ramp27],
    [ramp, ramp23, ramp27], [ramp, ramp23, ramp27], [ramp], [ramp], [ramp, ramp28, ramp29], [ramp, ramp28, ramp29],
    [ramp, ramp30, ramp28, ramp29, ramp9], [ramp, ramp30, ramp28, ramp9], [ramp, ramp24, ramp25, ramp3],
    [ramp, ramp25], [ramp, ramp25], [ramp, ramp33, ramp25, ramp34], [ramp, ramp33, ramp18, ramp34],
    [ramp, ramp19, ramp33, ramp18, ramp34], [ramp, ramp19, ramp33, ramp18], [ramp, ramp19, ramp33, ramp18],
    [ramp, ramp31], [ramp, ramp32, ramp31], [ramp, ramp32, ramp31], [ramp, ramp32], [ramp, ramp26], [ramp, ramp26],
    [ramp, ramp26], [ramp, ramp26], [ramp], [ramp], [ramp, ramp35, ramp23, ramp27], [ramp, ramp35, ramp23, ramp27],
    [ramp, ramp35, ramp23, ramp27], [ramp], [ramp], [ramp, ramp28, ramp29], [ramp, ramp28, ramp29],
    [ramp, ramp30, ramp28, ramp29, ramp9], [ramp, ramp30, ramp28, ramp9], [ramp, ramp24], [ramp], [ramp],
    [ramp, ramp33, ramp34], [ramp, ramp33, ramp18, ramp34], [ramp, ramp19, ramp33, ramp18, ramp34],
    [ramp, ramp19, ramp33, ramp18], [ramp, ramp19, ramp33, ramp18], [ramp, ramp31], [ramp, ramp32, ramp31],
    [ramp, ramp36, ramp32, ramp31], [ramp, ramp36, ramp32], [ramp, ramp36, ramp26], [ramp, ramp36, ramp26],
    [ramp, ramp36, ramp26], [ramp, ramp36, ramp26], [ramp], [ramp], [ramp, ramp35, ramp27, ramp37],
    [ramp, ramp35, ramp27, ramp37], [ramp, ramp35, ramp27, ramp37], [ramp, ramp37, ramp38], [ramp, ramp37, ramp38],
    [ramp, ramp28, ramp38, ramp39], [ramp, ramp28, ramp38, ramp39], [ramp, ramp30, ramp28, ramp38, ramp39],
    [ramp, ramp30, ramp28], [ramp, ramp24], [ramp], [ramp], [ramp, ramp33, ramp34], [ramp, ramp33, ramp34],
    [ramp, ramp19, ramp40, ramp41, ramp33, ramp34], [ramp, ramp19, ramp40, ramp41, ramp33, ramp42],
    [ramp, ramp19, ramp40, ramp41, ramp33, ramp42], [ramp, ramp42, ramp31], [ramp, ramp42, ramp32, ramp31],
    [ramp, ramp36, ramp42, ramp32, ramp31], [ramp, ramp36, ramp43, ramp42, ramp32], [ramp, ramp36, ramp43, ramp26],
    [ramp, ramp36, ramp43, ramp26], [ramp, ramp36, ramp43, ramp26, ramp44], [ramp, ramp36, ramp26, ramp44],
    [ramp, ramp44], [ramp, ramp44], [ramp, ramp35, ramp45, ramp46, ramp37, ramp44],
    [ramp, ramp35, ramp45, ramp46, ramp37, ramp44], [ramp, ramp35, ramp45, ramp46, ramp37], [ramp, ramp37, ramp38],
    [ramp, ramp37, ramp38], [ramp, ramp28, ramp38, ramp39], [ramp, ramp28, ramp38, ramp39],
    [ramp, ramp30, ramp28, ramp38, ramp39], [ramp, ramp30, ramp28], [ramp, ramp24], [ramp], [ramp],
    [ramp, ramp33, ramp34], [ramp, ramp33, ramp34], [ramp, ramp19, ramp40, ramp41, ramp33, ramp34],
    [ramp, ramp19, ramp40, ramp41, ramp33, ramp42], [ramp, ramp19, ramp40, ramp41, ramp33, ramp42], [ramp, ramp42],
    [ramp, ramp42], [ramp, ramp36, ramp42], [ramp, ramp36, ramp43, ramp42], [ramp, ramp36, ramp43],
    [ramp, ramp36, ramp43], [ramp, ramp36, ramp43, ramp44], [ramp, ramp36, ramp44], [ramp, ramp44], [ramp, ramp44],
    [ramp, ramp35, ramp45, ramp46, ramp37, ramp44], [ramp, ramp35, ramp45, ramp46, ramp37, ramp44],
    [ramp, ramp35, ramp45, ramp46, ramp37], [ramp, ramp37, ramp38], [ramp, ramp37, ramp38],
    [ramp, ramp28, ramp38, ramp39], [ramp, ramp28, ramp38, ramp39], [ramp, ramp30, ramp28, ramp38, ramp39],
    [ramp, ramp30, ramp28], [ramp, ramp24, ramp47, ramp48, ramp49], [ramp, ramp47, ramp48, ramp49],
    [ramp, ramp47, ramp48, ramp49], [ramp, ramp33, ramp48], [ramp, ramp33, ramp48],
    [ramp, ramp50, ramp40, ramp41, ramp33], [ramp, ramp50, ramp40, ramp41, ramp33, ramp42],
    [ramp, ramp50, ramp40, ramp41, ramp33, ramp42], [ramp, ramp42], [ramp, ramp42], [ramp, ramp36, ramp42],
    [ramp, ramp36, ramp43, ramp42], [ramp, ramp36, ramp43], [ramp, ramp36, ramp43], [ramp, ramp36, ramp43, ramp44],
    [ramp, ramp36, ramp44], [ramp, ramp44], [ramp, ramp44], [ramp, ramp51, ramp45, ramp46, ramp37, ramp44],
    [ramp, ramp51, ramp45, ramp46, ramp37, ramp44], [ramp, ramp51, ramp45, ramp46, ramp37, ramp52],
    [ramp, ramp37, ramp52], [ramp, ramp37, ramp52], [ramp], [ramp], [ramp, ramp30], [ramp, ramp30],
    [ramp, ramp24, ramp47, ramp48, ramp49], [ramp, ramp47, ramp48, ramp49], [ramp, ramp47, ramp48, ramp49],
    [ramp, ramp33, ramp48], [ramp, ramp33, ramp48], [ramp, ramp50, ramp40, ramp41, ramp33],
    [ramp, ramp50, ramp40, ramp41, ramp33, ramp42], [ramp, ramp50, ramp40, ramp41, ramp33, ramp42], [ramp, ramp42],
    [ramp, ramp42], [ramp, ramp36, ramp53, ramp42], [ramp, ramp36, ramp43, ramp53, ramp42],
    [ramp, ramp36, ramp43, ramp53], [ramp, ramp36, ramp43, ramp53], [ramp, ramp36, ramp43, ramp44, ramp54],
    [ramp, ramp36, ramp44, ramp54, ramp55], [ramp, ramp44, ramp54, ramp55], [ramp, ramp44, ramp55],
    [ramp, ramp51, ramp45, ramp46, ramp37, ramp44], [ramp, ramp51, ramp45, ramp46, ramp37, ramp44],
    [ramp, ramp51, ramp45, ramp46, ramp37, ramp52], [ramp, ramp37, ramp52], [ramp, ramp37, ramp52], [ramp], [ramp],
    [ramp, ramp30], [ramp, ramp30], [ramp, ramp24, ramp47, ramp48, ramp49], [ramp, ramp47, ramp48, ramp49],
    [ramp, ramp47, ramp48, ramp49], [ramp, ramp33, ramp48], [ramp, ramp33, ramp48], [ramp, ramp50, ramp56, ramp33],
    [ramp, ramp50, ramp56, ramp33], [ramp, ramp50, ramp56, ramp33], [ramp], [ramp], [ramp, ramp36, ramp53],
    [ramp, ramp36, ramp53], [ramp, ramp36, ramp53], [ramp, ramp36, ramp53], [ramp, ramp36, ramp54],
    [ramp, ramp36, ramp54, ramp55], [ramp, ramp54, ramp55], [ramp, ramp55], [ramp, ramp51, ramp37, ramp57],
    [ramp, ramp51, ramp37, ramp57], [ramp, ramp51, ramp37, ramp57, ramp52], [ramp, ramp37, ramp57, ramp52],
    [ramp, ramp37, ramp52], [ramp], [ramp], [ramp, ramp30], [ramp, ramp30], [ramp, ramp24, ramp47, ramp58, ramp59],
    [ramp, ramp47, ramp58], [ramp, ramp47, ramp58], [ramp], [ramp], [ramp, ramp50, ramp60, ramp56],
    [ramp, ramp50, ramp60, ramp56], [ramp, ramp50, ramp60, ramp56], [ramp], [ramp], [ramp, ramp53], [ramp, ramp53],
    [ramp, ramp53], [ramp, ramp53], [ramp, ramp54], [ramp, ramp54, ramp55], [ramp, ramp54, ramp55], [ramp, ramp55],
    [ramp, ramp51, ramp37, ramp57], [ramp, ramp51, ramp37, ramp57], [ramp, ramp51, ramp37, ramp57, ramp52],
    [ramp, ramp37, ramp57, ramp52], [ramp, ramp37, ramp61, ramp52], [ramp, ramp61], [ramp, ramp61],
    [ramp, ramp30, ramp61, ramp62], [ramp, ramp30, ramp61, ramp62], [ramp, ramp24, ramp47, ramp58, ramp59],
    [ramp, ramp47, ramp58], [ramp, ramp47, ramp58], [ramp], [ramp], [ramp, ramp60, ramp56], [ramp, ramp60, ramp56],
    [ramp, ramp60, ramp56], [ramp], [ramp], [ramp, ramp53], [ramp, ramp53], [ramp, ramp53], [ramp, ramp53],
    [ramp, ramp54], [ramp, ramp54, ramp55], [ramp, ramp54, ramp55], [ramp, ramp55], [ramp, ramp51, ramp57],
    [ramp, ramp51, ramp57], [ramp, ramp51, ramp57], [ramp, ramp57], [ramp, ramp61], [ramp, ramp61], [ramp, ramp61],
    [ramp, ramp30, ramp61, ramp62], [ramp, ramp30, ramp61, ramp62], [ramp, ramp24, ramp47, ramp58, ramp59],
    [ramp, ramp47, ramp58, ramp63], [ramp, ramp47, ramp58, ramp64, ramp63], [ramp, ramp64, ramp63],
    [ramp, ramp64, ramp63], [ramp, ramp60, ramp56, ramp64], [ramp, ramp60, ramp56], [ramp, ramp60, ramp56],
    [ramp, ramp65, ramp66], [ramp, ramp65, ramp66, ramp67], [ramp, ramp65, ramp53, ramp67, ramp68],
    [ramp, ramp65, ramp53, ramp68, ramp69], [ramp, ramp65, ramp70, ramp53, ramp69, ramp71],
    [ramp, ramp72, ramp65, ramp70, ramp53, ramp71], [ramp, ramp72, ramp70], [ramp, ramp72, ramp70], [ramp, ramp72],
    [ramp, ramp72], [ramp, ramp51, ramp72, ramp57], [ramp, ramp51, ramp72, ramp57], [ramp, ramp51, ramp57],
    [ramp, ramp57], [ramp, ramp61], [ramp, ramp61], [ramp, ramp61], [ramp, ramp30, ramp61, ramp62],
    [ramp, ramp30, ramp61, ramp62], [ramp, ramp59], [ramp, ramp63], [ramp, ramp64, ramp63], [ramp, ramp64, ramp63],
    [ramp, ramp64, ramp63], [ramp, ramp60, ramp64], [ramp, ramp60], [ramp, ramp60], [ramp, ramp65, ramp66],
    [ramp, ramp65, ramp66, ramp67], [ramp, ramp65, ramp67, ramp68], [ramp, ramp65, ramp68, ramp69],
    [ramp, ramp65, ramp70, ramp69, ramp71], [ramp, ramp72, ramp65, ramp70, ramp71], [ramp, ramp72, ramp70],
    [ramp, ramp72, ramp70], [ramp, ramp72], [ramp, ramp72], [ramp, ramp51, ramp72, ramp57],
    [ramp, ramp51, ramp72, ramp57], [ramp, ramp51, ramp57], [ramp, ramp57], [ramp, ramp73], [ramp, ramp73],
    [ramp, ramp73], [ramp, ramp62], [ramp, ramp62], [ramp, ramp59], [ramp, ramp63], [ramp, ramp64, ramp63],
    [ramp, ramp64, ramp63], [ramp, ramp64, ramp63], [ramp, ramp60, ramp64], [ramp, ramp60],
    [ramp, ramp60, ramp74, ramp75], [ramp, ramp65, ramp74, ramp75, ramp66],
    [ramp, ramp65, ramp74, ramp75, ramp66, ramp67], [ramp, ramp65, ramp76, ramp75, ramp67, ramp68],
    [ramp, ramp65, ramp76, ramp75, ramp68, ramp69], [ramp, ramp65, ramp70, ramp76, ramp77, ramp75, ramp69, ramp71],
    [ramp, ramp72, ramp65, ramp70, ramp77, ramp75, ramp71], [ramp, ramp72, ramp70, ramp77, ramp75],
    [ramp, ramp72, ramp70], [ramp, ramp72, ramp78], [ramp, ramp72, ramp78], [ramp, ramp51, ramp72, ramp57, ramp78],
    [ramp, ramp51, ramp72, ramp57, ramp78], [ramp, ramp51, ramp57, ramp78], [ramp, ramp57], [ramp, ramp73],
    [ramp, ramp73], [ramp, ramp73], [ramp, ramp62], [ramp, ramp62], [ramp, ramp59], [ramp, ramp63],
    [ramp, ramp64, ramp63], [ramp, ramp64, ramp63], [ramp, ramp64, ramp63], [ramp, ramp64], [ramp],
    [ramp, ramp74, ramp75], [ramp, ramp74, ramp75, ramp66], [ramp, ramp74, ramp75, ramp66, ramp67],
    [ramp, ramp76, ramp75, ramp67, ramp68], [ramp, ramp76, ramp75, ramp68, ramp69],
    [ramp, ramp76, ramp77, ramp75, ramp69, ramp71], [ramp, ramp77, ramp75, ramp71], [ramp, ramp77, ramp75], [ramp],
    [ramp, ramp78], [ramp, ramp78], [ramp, ramp78], [ramp, ramp78], [ramp, ramp78], [ramp], [ramp, ramp73],
    [ramp, ramp73], [ramp, ramp73], [ramp, ramp62], [ramp, ramp62], [ramp, ramp79, ramp59], [ramp, ramp79],
    [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp74, ramp75, ramp79],
    [ramp, ramp74, ramp75, ramp79], [ramp, ramp74, ramp75, ramp79], [ramp, ramp76, ramp75, ramp79],
    [ramp, ramp76, ramp75, ramp79], [ramp, ramp76, ramp77, ramp75, ramp79], [ramp, ramp77, ramp75, ramp79],
    [ramp, ramp77, ramp75, ramp79], [ramp, ramp79], [ramp, ramp78, ramp79], [ramp, ramp78, ramp79],
    [ramp, ramp78, ramp79], [ramp, ramp78, ramp79], [ramp, ramp78, ramp79], [ramp, ramp79], [ramp, ramp79],
    [ramp, ramp79], [ramp, ramp79], [ramp, ramp79, ramp62], [ramp, ramp79, ramp62], [ramp, ramp79, ramp59],
    [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79],
    [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79],
    [ramp, ramp79], [ramp, ramp78, ramp79], [ramp, ramp78, ramp79], [ramp, ramp78, ramp79], [ramp, ramp78, ramp79],
    [ramp, ramp78, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79], [ramp, ramp79, ramp62],
    [ramp, ramp79, ramp62],
  ],
  columns: 27,
};
