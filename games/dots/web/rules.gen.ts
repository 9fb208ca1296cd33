// Code generated from the game's Predict methods. DO NOT EDIT.

import type { RuleStep, Rules } from "roomtide";
import type * as sent from "./types.gen";

type Types = { world: sent.World; input: sent.Input; events: sent.Events; commands: sent.Commands };

export const rules: Rules<Types> = {
  dots: Predict,
};

export function Predict(d: Dot, input: Input, s: RuleStep<Types>): void {
  [d.x, d.y] = [d.x + input.dx * 240 * s.dt, d.y + input.dy * 240 * s.dt];
}

export interface Dot {
  x: number;
  y: number;
  name: string;
  score: number;
}

export interface Input {
  dx: number;
  dy: number;
  aimX: number;
  aimY: number;
  fire: boolean;
}
