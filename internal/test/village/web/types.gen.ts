// Code generated from the game's Go types. DO NOT EDIT.

import type { Game, Row } from "roomtide";

export interface Villager extends Row {
  name: string;
  level: number;
  /** Sent to the row's owner alone. */
  gems: number;
}

export type Plough = Record<never, never>;

export interface World {
  fields: number;
  grain: number;
  villagers: readonly Villager[];
}

export type Input = Record<never, never>;

export type Events = Record<never, never>;

export interface Commands {
  plough: Plough;
}

export interface Gift {
  subject: string;
  gems: number;
}

export interface Messages {
  grant: Gift;
}

export const game: Game<{ world: World; input: Input; events: Events; commands: Commands }> = { name: "village" };
