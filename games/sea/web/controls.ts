import type { Controls } from "roomtide";
import { radius, rules } from "./rules.gen";
import type { game } from "./types.gen";

export type Sea = NonNullable<(typeof game)["types"]>;

/**
 * The rule is exact, but it takes the current to stay as the last snapshot had
 * it, and knows of no collision. So small errors are normal, and fade unseen.
 */
export const controls = {
  rules,
  correction: { speed: 120, snap: 120, tolerance: radius / 3 },
} satisfies Controls<Sea>;
