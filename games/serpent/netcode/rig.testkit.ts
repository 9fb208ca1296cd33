// The game on a simulated link. The rooms are those of the rig in main_test.go.
import type { Controls } from "roomtide";
import { simulator } from "../../../internal/test/netcode/simulate.testkit";
import { type Arena, controls } from "../web/controls";
import { game } from "../web/types.gen";

const simulate = simulator("./games/serpent.test");

/** A room in which players have the given girth. They have a score of at least 1, so that they can boost. */
export function arena(scene: string, girth: number, options = {}) {
  const score = Math.max(1, Math.round(100 * Math.expm1((girth - 6) / 3.9)));
  return simulate(game, { options: { scene, score, ...options } });
}

export const GIRTHS = Array.from({ length: 19 }, (_, i) => 6 + i);

/** The page's own controls, for a player who turns as hard as it can, one way and then the other. */
export function swerving(boost: (tick: number) => boolean): Controls<Arena> {
  let tick = 0;
  return {
    ...controls,
    input() {
      const angle = 2.6 * Math.sin(++tick / 7);
      return { x: Math.cos(angle), y: Math.sin(angle), boost: boost(tick) };
    },
  };
}
