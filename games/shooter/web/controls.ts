import type { Controls } from "roomtide";
import { padSpeed, reloadTicks, rules, temple } from "./rules.gen";
import type { Body, game, Input } from "./types.gen";

export type Shooter = NonNullable<(typeof game)["types"]>;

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
    rules,
    stepped: {
      bodies(body, before, input) {
        if (body.cooldown === reloadTicks) deeds.fire?.(before, input);
        if (Math.abs(body.x - before.x) > temple.portal.x) deeds.move?.("portal", body);
        if (body.velZ === padSpeed) deeds.move?.("pad", body);
        else if (before.grounded && body.velZ > 0) deeds.move?.("jump", body);
        else if (body.grounded && before.velZ < -4) deeds.move?.("land", body);
      },
    },
  };
}
