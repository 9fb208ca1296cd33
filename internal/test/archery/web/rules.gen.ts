// Code generated from the game's Predict methods. DO NOT EDIT.

import type { RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  archers: archerPredict,
  arrows: arrowPredict,
};

export const speed: number = 600;

/** Predict looses an arrow. */
export function archerPredict(a: Archer, input: Input, s: RuleStep<Types>): void {
  a.reload = Math.max(go.int(a.reload - 1), 0);
  if (input.fire && a.reload === 0) {
    a.reload = 10;
    s.spawn("arrows", { x: a.x, y: a.y, aim: copyVec(input.aim), flown: 0 });
  }
}

/** Predict flies the arrow. */
export function arrowPredict(a: Arrow, _: Input, s: RuleStep<Types>): void {
  a.x += a.aim.x * speed * s.dt;
  a.y += a.aim.y * speed * s.dt;
  a.flown += speed * s.dt;
  if (a.flown >= speed) {
    s.remove();
  }
}

/** Archer stands still and shoots. */
export interface Archer {
  x: number;
  y: number;
  reload: number;
  hits: number;
}

/** Input aims and looses arrows. */
export interface Input {
  aim: Vec;
  fire: boolean;
}

/** Arrow flies straight for a second. */
export interface Arrow {
  x: number;
  y: number;
  aim: Vec;
  flown: number;
}

export interface Vec {
  x: number;
  y: number;
}

function copyVec(from: Vec): Vec {
  return { x: from.x, y: from.y };
}

/** What Go does and JavaScript does not. */
const go = {
  /** Checks a 64-bit integer, which is exact here only within ±2^53. Adding 0 turns -0 into 0. */
  int(x: number): number {
    if (Math.abs(x) <= Number.MAX_SAFE_INTEGER) return x + 0;
    throw new RangeError("an integer in a rule is past 2^53: use int32 or uint32, which wrap");
  },
};
