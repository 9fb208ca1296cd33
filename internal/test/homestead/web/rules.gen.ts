// Code generated from the game's Predict methods. DO NOT EDIT.

import type { RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  settlers: Predict,
};

export const speed: number = 240;
/** the side of a cell */
export const tile: number = 32;
export const Grass: number = 0;

/** Predict walks on grass alone. */
export function Predict(me: Settler, input: Input, s: RuleStep<Types>): void {
  const x = Math.min(Math.max(me.body.x + input.move.x * speed * s.dt, 0), 32767 /* 1024 * tile - 1 */);
  const y = Math.min(Math.max(me.body.y + input.move.y * speed * s.dt, 0), 32767 /* 1024 * tile - 1 */);
  if (go.tile(s.world.ground, go.trunc(x / tile), go.trunc(y / tile), "grass") === "grass") {
    me.body.x = x;
    me.body.y = y;
  }
}

/** Settler is a player's row. */
export interface Settler {
  body: Body;
  hand: Stack;
  bag: Stack[];
  gold: number;
}

/** Input walks. */
export interface Input {
  move: Vec;
}

/** Body is where a settler stands. */
export interface Body {
  x: number;
  y: number;
}

/** Stack fills one slot. */
export interface Stack {
  kind: string;
  count: number;
}

export interface Vec {
  x: number;
  y: number;
}

/** What Go does and JavaScript does not. */
const go = {
  /** Converts a float to an integer. Out of range, Go's result depends on the processor. */
  trunc(x: number, min = -Number.MAX_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER): number {
    const whole = Math.trunc(x) + 0;
    if (whole >= min && whole <= max) return whole;
    throw new RangeError(`${x} does not fit the integer that a rule converts it to`);
  },

  index(i: number, length: number): number {
    if (i >= 0 && i < length) return i;
    throw new RangeError(`index out of range [${i}] with length ${length}`);
  },

  /** A tile that the viewer has not been sent reads as zero. */
  tile<T>(
    grid: { width: number; height: number; at(x: number, y: number): T | undefined },
    x: number,
    y: number,
    zero: T,
  ): T {
    return grid.at(go.index(x, grid.width), go.index(y, grid.height)) ?? zero;
  },
};
