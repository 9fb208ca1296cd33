// Code generated from the game's Predict methods. DO NOT EDIT.

import type { RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  motes: Predict,
};

/** seaSide is the width and height of the world's currents. */
export const seaSide: number = 1024;
export const idleDrag: number = 1.2;
/** finRate is how quickly a mote's course swings to its thrust. A turn never adds speed. */
export const finRate: number = 3;
export const maxThrust: number = 12.5;
/** catchRate is how quickly a mote takes up the speed of a lane that runs its way. */
export const catchRate: number = 2.2;
/** A swimming mote tends to 30 units/s more than the water, and an idle one soon drifts with it. */
export const swimDrag: number = 0.4166666666666667;
export const radius: number = 9;
/** bounce is the share of its closing speed that a collision gives back. */
export const bounce: number = 0.6;

/** Predict moves a player's mote, in the room and in the page. */
export function Predict(m: Mote, input: Input, s: RuleStep<Types>): void {
  swim(m, input.thrust, seaSide, s.dt);
}

/** swim moves the mote by one input. */
export function swim(m: Mote, thrust: GameVec, side: number, dt: number): void {
  if (m.stun > 0) {
    m.stun = go.int(m.stun - 1);
    thrust = { x: 0, y: 0 };
  }
  // rounding can leave a diagonal a little longer
  thrust = limited(thrust, 1);
  let v = copyVec(m.vel);
  let drag = idleDrag;
  const effort = length(thrust);
  if (effort > 0) {
    const heading = times(thrust, 1 / effort);
    const speed = length(v);
    v = plus(v, times(minus(times(heading, speed), v), finRate * effort * dt));
    const caught = Math.max(dot(m.flow, heading) - speed, 0);
    v = plus(v, times(heading, (maxThrust + catchRate * caught) * effort * dt));
    drag = swimDrag;
  }
  v = plus(v, times(minus(m.flow, m.vel), drag * dt));
  [m.x, m.vel.x] = travel(m.x, v.x, side, dt);
  [m.y, m.vel.y] = travel(m.y, v.y, side, dt);
  setVec(m.thrust, thrust);
}

/** limited shortens a vector that is longer than most. */
export function limited(a: GameVec, most: number): GameVec {
  const square = dot(a, a);
  if (square > most * most) {
    return times(a, most / Math.sqrt(square));
  }
  return copyVec(a);
}

export function length(a: GameVec): number {
  return Math.sqrt(dot(a, a));
}

export function times(a: GameVec, k: number): GameVec {
  const scaled = Scale({ x: a.x, y: a.y, z: 0 }, k);
  return { x: scaled.x, y: scaled.y };
}

export function minus(a: GameVec, b: GameVec): GameVec {
  return { x: a.x - b.x, y: a.y - b.y };
}

export function plus(a: GameVec, b: GameVec): GameVec {
  return { x: a.x + b.x, y: a.y + b.y };
}

export function dot(a: GameVec, b: GameVec): number {
  return a.x * b.x + a.y * b.y;
}

/** travel moves along one axis, and bounces off the shore. */
export function travel(at: number, speed: number, side: number, dt: number): [number, number] {
  at += speed * dt;
  if (at < radius) {
    return [radius, Math.abs(speed) * bounce];
  } else if (at > side - radius) {
    return [side - radius, -Math.abs(speed) * bounce];
  }
  return [at, speed];
}

/** Scale returns v times s. No processor fuses it with a sum that follows. */
export function Scale(v: GeomVec, s: number): GeomVec {
  return { x: v.x * s, y: v.y * s, z: v.z * s };
}

/** mote is a racer. A bot's has no owner. */
export interface Mote {
  x: number;
  y: number;
  vel: GameVec;
  thrust: GameVec;
  stun: number;
  flow: GameVec;
  name: string;
  color: number;
  score: number;
  through: boolean;
}

/** input is what a player, or a bot, does in one tick. */
export interface Input {
  thrust: GameVec;
}

export interface GameVec {
  x: number;
  y: number;
}

/** Vec is a point or a direction. */
export interface GeomVec {
  x: number;
  y: number;
  z: number;
}

function copyVec(from: GameVec): GameVec {
  return { x: from.x, y: from.y };
}

function setVec(to: GameVec, from: GameVec): void {
  to.x = from.x;
  to.y = from.y;
}

/** What Go does and JavaScript does not. */
const go = {
  /** Checks a 64-bit integer, which is exact here only within ±2^53. Adding 0 turns -0 into 0. */
  int(x: number): number {
    if (Math.abs(x) <= Number.MAX_SAFE_INTEGER) return x + 0;
    throw new RangeError("an integer in a rule is past 2^53: use int32 or uint32, which wrap");
  },
};
