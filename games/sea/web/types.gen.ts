// Code generated from the game's Go types. DO NOT EDIT.

import type { Game, Grid, Row, Vec } from "roomtide";

export interface Mote extends Row {
  /** From 0 to 4096. Predicted. */
  x: number;
  /** From 0 to 4096. Predicted. */
  y: number;
  /** At most 320 long. Predicted. */
  vel: Vec;
  /** At most 1 long. Predicted. */
  thrust: Vec;
  /** Predicted. */
  stun: number;
  /** At most 160 long. Sent to the row's owner alone. */
  flow: Vec;
  name: string;
  color: number;
  score: number;
  through: boolean;
}

export interface Result extends Row {
  mote: number;
  player: number;
  name: string;
  color: number;
  score: number;
  place: number;
}

export interface Pass {
  mote: number;
  points: number;
}

export interface Crash {
  a: number;
  b: number;
}

export interface World {
  gateX: number;
  gateY: number;
  nextX: number;
  nextY: number;
  /** Radians, from -π to π. */
  gateAngle: number;
  worth: number;
  closing: number;
  round: number;
  clock: number;
  playing: boolean;
  motes: readonly Mote[];
  results: readonly Result[];
  currents: Grid;
}

export interface Input {
  /** At most 1 long. */
  thrust: Vec;
}

export interface Events {
  pass: Pass;
  crash: Crash;
}

export type Commands = Record<never, never>;

export const game: Game<{ world: World; input: Input; events: Events; commands: Commands }> = { name: "sea" };
