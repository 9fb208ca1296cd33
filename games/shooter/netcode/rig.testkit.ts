// The game on a simulated link. The rooms are those of the rig in main_test.go.
import type { RoomOptions } from "../../../client/web/src/api";
import { Predictor } from "../../../client/web/src/predictor";
import { vi } from "vitest";
import { simulator } from "../../../internal/test/netcode/simulate.testkit";
import { seeded } from "../../../internal/test/netcode/time.testkit";
import { controls, type Deeds, idle } from "../web/controls";
import { game, type Input } from "../web/types.gen";

const simulate = simulator("./games/shooter.test");

export const arena = (options: RoomOptions) =>
  simulate(game, { options: { minutes: 30, spectator_delay: 0, ...options } });

/** The page's own controls, with `keys` in the place of a person. */
export function playing(keys: () => Partial<Input> = () => ({}), deeds: Deeds = {}) {
  return {
    ...controls(deeds),
    input: ({ yaw, pitch }: Pick<Input, "yaw" | "pitch">) => ({ ...idle, yaw, pitch, ...keys() }),
  };
}

/** Keys that run about at random. */
export function wandering(seed: number): () => Partial<Input> {
  const random = seeded(seed);
  let [yaw, turn, right] = [0, 0, 0];
  return () => {
    if (random() < 0.07) [turn, right] = [(random() - 0.5) * 0.2, Math.round(random() * 2 - 1)];
    return { forward: 1, right, yaw: (yaw += turn), jump: random() < 0.04 };
  };
}

/** Keys that run from side to side, turning back after an uneven time. */
export function strafing(): () => Partial<Input> {
  let tick = 0;
  const legs = [9, 17, 14, 12, 13, 7].flatMap((ticks, leg) => Array<number>(ticks).fill(leg % 2 ? -1 : 1));
  return () => ({ right: legs[tick++ % legs.length] });
}

/** Takes replay out of prediction: each snapshot is believed as it stands. */
export function withoutReplay(): void {
  const { reconcile } = Predictor.prototype;
  vi.spyOn(Predictor.prototype, "reconcile").mockImplementation(function (this: Predictor, sample, world) {
    return reconcile.call(this, sample, world, []);
  });
}
