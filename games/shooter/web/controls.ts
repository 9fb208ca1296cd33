import type { Controls } from "roomtide";
import { move, padSpeed } from "./move";
import type { Body, game, Input } from "./types.gen";

export type Shooter = NonNullable<(typeof game)["types"]>;

const reloadTicks = 8;

/** What the player's own body does, told once and without waiting for the server. */
export interface Deeds {
  /** `body` has not yet taken the step, so it is where the shot leaves from. */
  fire?(body: Readonly<Body>, input: Readonly<Input>): void;
  move?(what: "jump" | "pad" | "land" | "portal", body: Readonly<Body>): void;
}

export const idle: Input = { forward: 0, right: 0, yaw: 0, pitch: 0, jump: false, fire: false };

/** How the SDK aims and predicts. It makes no use of the DOM. */
export function controls(deeds: Deeds = {}): Omit<Controls<Shooter>, "input"> {
  return {
    aim: { table: "bodies", fields: ["yaw", "pitch"], respawn: "life" },
    // A camera that slides far would pass through walls.
    correction: { speed: 15, snap: 4 },
    predict: {
      // The twin of world.act.
      bodies(body, input, step) {
        const tell = step.replay ? {} : deeds;
        if (body.health === 0) input = idle;
        body.cooldown = Math.max(body.cooldown - 1, 0);
        if (input.fire && body.cooldown === 0) {
          body.cooldown = reloadTicks;
          tell.fire?.(body, input);
        }
        const { grounded, velZ } = body;
        if (move(body, input, step.dt)) {
          step.teleport();
          tell.move?.("portal", body);
        }
        if (body.velZ === padSpeed) tell.move?.("pad", body);
        else if (grounded && body.velZ > 0) tell.move?.("jump", body);
        else if (body.grounded && velZ < -4) tell.move?.("land", body);
      },
    },
  };
}
