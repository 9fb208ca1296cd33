// Code generated from the game's Predict methods. DO NOT EDIT.

import type { RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  serpents: Predict,
};

export const burst: number = 0;
export const boostSpeed: number = 144;
export const cruiseSpeed: number = 80;

/** Predict moves a player's head, in the room and in the page. */
export function Predict(s: Serpent, input: Input, step: RuleStep<Types>): void {
  if (s.state !== "burst") {
    steer(s, input, step.dt);
  }
}

/** steer turns and moves the head. */
export function steer(s: Serpent, input: Input, dt: number): void {
  let x = s.dirX;
  let y = s.dirY;
  if (input.x !== 0 || input.y !== 0) {
    const ahead = x * input.x + y * input.y;
    const aside = x * input.y - y * input.x;
    const turn = agility(s.girth);
    if (Math.abs(aside) <= turn * ahead) {
      [x, y] = [input.x, input.y];
    } else if (aside < 0) {
      [x, y] = [x + turn * y, y - turn * x];
    } else {
      [x, y] = [x - turn * y, y + turn * x];
    }
  }
  const size = norm(x, y);
  [s.dirX, s.dirY] = [x / size, y / size];
  s.boosting = input.boost && s.score > 0;
  s.x += s.dirX * stride(s, dt);
  s.y += s.dirY * stride(s, dt);
}

/**
 * agility is the tangent of the sharpest turn in one step. It falls in stages, so
 * that growing seldom spoils a prediction.
 */
export function agility(girth: number): number {
  return 4 / (Math.floor(girth) + 11);
}

export function norm(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

/** stride is how far the head goes in one step. */
export function stride(h: Head, dt: number): number {
  if (h.boosting) {
    return boostSpeed * dt;
  }
  return cruiseSpeed * dt;
}

/** serpent keeps its row from one life to the next. */
export interface Serpent {
  x: number;
  y: number;
  dirX: number;
  dirY: number;
  boosting: boolean;
  length: number;
  girth: number;
  score: number;
  state: string;
  name: string;
  skin: number;
  rank: number;
  kills: number;
}

/** input is what a player, or a bot, does in one tick. */
export interface Input {
  x: number;
  y: number;
  boost: boolean;
}

/** head is the part of a serpent that its player's page predicts. */
export interface Head {
  x: number;
  y: number;
  dirX: number;
  dirY: number;
  boosting: boolean;
}
