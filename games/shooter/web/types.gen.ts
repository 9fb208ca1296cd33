// Code generated from the game's Go types. DO NOT EDIT.

import type { Game, Row } from "roomtide";

export interface Body extends Row {
  /** From -128 to 127.996. Predicted. */
  x: number;
  /** From -128 to 127.996. Predicted. */
  y: number;
  /** From -3.75 to 56.2491. Predicted. */
  z: number;
  /** From -8 to 8. Predicted. Sent to the row's owner alone. */
  velX: number;
  /** From -8 to 8. Predicted. Sent to the row's owner alone. */
  velY: number;
  /** From -32 to 16. Predicted. Sent to the row's owner alone. */
  velZ: number;
  /** Predicted. Sent to the row's owner alone. */
  grounded: boolean;
  /** Radians, from -π to π. */
  yaw: number;
  /** Radians, from -π to π. */
  pitch: number;
  /** Radians, from -π to π. */
  stride: number;
  health: number;
  shielded: boolean;
  shots: number;
  /** Predicted. Sent to the row's owner alone. */
  cooldown: number;
  /** Sent to the row's owner alone. */
  life: number;
}

export interface Score extends Row {
  body: number;
  name: string;
  color: number;
  kills: number;
  deaths: number;
}

export interface Pickup extends Row {
  /** From -32 to 32. */
  x: number;
  /** From -32 to 32. */
  y: number;
  /** From 0 to 16. */
  z: number;
}

export interface Team extends Row {
  number: number;
  kills: number;
}

export interface Result extends Row {
  body: number;
  name: string;
  color: number;
  kills: number;
  deaths: number;
  player: number;
  place: number;
}

export interface Hit {
  by: number;
  victim: number;
  head: boolean;
}

export interface World {
  winningTeam: number;
  mostKills: number;
  nextKills: number;
  round: number;
  clock: number;
  playing: boolean;
  bodies: readonly Body[];
  scores: readonly Score[];
  pickups: readonly Pickup[];
  teams: readonly Team[];
  results: readonly Result[];
}

export interface Input {
  /** From -1 to 1. */
  forward: number;
  /** From -1 to 1. */
  right: number;
  /** Radians, from -π to π. */
  yaw: number;
  /** Radians, from -π to π. */
  pitch: number;
  jump: boolean;
  fire: boolean;
}

export interface Events {
  hit: Hit;
  kill: Hit;
}

export type Commands = Record<never, never>;

export const game: Game<{ world: World; input: Input; events: Events; commands: Commands }> = { name: "shooter" };
