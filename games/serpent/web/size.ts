import type { Pellet, Serpent } from "./types.gen";

// pelletRadius and sight are twins of those in size.go.

export function pelletRadius(value: number): number {
  return Math.min(2.5 * Math.sqrt(value), 12);
}

/** How far from its head the room shows a serpent the arena. */
export function sight(girth: number): number {
  return 460 + 18 * (girth - 6);
}

/** Whether a head, as it is drawn, touches a pellet. The room then always gives it the pellet. */
export function bites(s: Readonly<Serpent>, pellet: Readonly<Pellet>): boolean {
  const touching = s.girth + pelletRadius(pellet.value);
  return s.state !== "burst" && (pellet.x - s.x) ** 2 + (pellet.y - s.y) ** 2 <= touching ** 2;
}
