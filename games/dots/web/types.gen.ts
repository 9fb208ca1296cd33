// Code generated from the game's Go types. DO NOT EDIT.

import type { Game, Row } from "roomtide";

export interface Dot extends Row {
  /** From 0 to 1024. Predicted. */
  x: number;
  /** From 0 to 1024. Predicted. */
  y: number;
  name: string;
  score: number;
}

export interface Tagged {
  /** From 0 to 1024. */
  x: number;
  /** From 0 to 1024. */
  y: number;
  by: number;
}

export interface World {
  dots: readonly Dot[];
}

export interface Input {
  /** From -1 to 1. */
  dx: number;
  /** From -1 to 1. */
  dy: number;
  /** From 0 to 1024. */
  aimX: number;
  /** From 0 to 1024. */
  aimY: number;
  fire: boolean;
}

export interface Events {
  tagged: Tagged;
}

export type Commands = Record<never, never>;

export const game: Game<{ world: World; input: Input; events: Events; commands: Commands }> = { name: "dots" };
