import type { Point } from "roomtide/shell";

/** In CSS pixels: how far ahead of the player the pointer starts, and the nearest that it stays. */
const START = 60;
const NEAREST = 24;

/** Aims by the pointer on the map. The pointer travels with the player, so only moving it turns anyone. */
export class MapAim {
  #left: Point | undefined;
  #distance = START;

  /** `at` is the player's place on the screen. Returns the new yaw. */
  steer(yaw: number, at: Point, pointer: Point): number {
    if (this.#left && (pointer.x !== this.#left.x || pointer.y !== this.#left.y)) {
      yaw = Math.atan2(at.y - pointer.y, pointer.x - at.x);
      this.#distance = Math.max(Math.hypot(pointer.x - at.x, pointer.y - at.y), NEAREST);
    }
    this.#left = { x: at.x + this.#distance * Math.cos(yaw), y: at.y - this.#distance * Math.sin(yaw) };
    Object.assign(pointer, this.#left);
    return yaw;
  }

  close(): void {
    this.#left = undefined;
    this.#distance = START;
  }
}
