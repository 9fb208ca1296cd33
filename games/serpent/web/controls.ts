import type { Controls } from "roomtide";
import { rules } from "./rules.gen";
import type { game } from "./types.gen";

export type Arena = NonNullable<(typeof game)["types"]>;

/** How the SDK predicts. It makes no use of the DOM. */
export const controls: Omit<Controls<Arena>, "input"> = {
  // At 60 fps a boost moves the head 2.4 units a frame, and up to 5% more while the
  // clock catches up. A correction may add 0.4, which keeps the sum under 3.
  correction: { speed: 24, snap: 150 },
  rules,
};
