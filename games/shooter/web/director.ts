import type { Camera } from "./draw/camera";
import type { Grip } from "./draw/figures";
import { cast, clear } from "./level";
import { clamp, runSpeed } from "./rules.gen";
import { above, limitPitch } from "./pose";
import type { Body } from "./types.gen";
import { add, angles, arc, direction, sub, times, type Vec3 } from "./vec";

/** The share of the way that something which settles in about `seconds` goes in `dt`. */
const ease = (dt: number, seconds: number) => 1 - Math.exp(-dt / seconds);

/** Places the camera: in a player's eyes, over its remains, behind a fighter, or above the map. */
export class Director {
  readonly grip: Grip = { recoil: 0, sway: [0, 0] };
  #orbit = { yaw: 0.9, pitch: -0.95 };
  #boom = 0;
  #walked = 0;

  constructor(private readonly camera: Camera) {}

  /** Turns the view from above. */
  drag(right: number, down: number): void {
    this.#orbit.yaw -= right;
    this.#orbit.pitch = clamp(this.#orbit.pitch - down + 0.85, 0.6) - 0.85;
  }

  /** The eye never bobs, since shots leave from it: the weapon does. Returns true when a foot comes down. */
  firstPerson(me: Body, aim: { yaw: number; pitch: number }, dt: number): boolean {
    const { camera, grip } = this;
    const pace = me.grounded ? Math.hypot(me.velX, me.velY) / runSpeed : 0;
    const before = this.#walked;
    this.#walked += pace * dt * 3.4;
    const swing = Math.sin(this.#walked * Math.PI) * pace;
    const lag = dt > 0 ? clamp(arc(camera.yaw, aim.yaw) / dt, 6) : 0;
    grip.sway[0] += (swing * 0.014 + lag * 0.006 - grip.sway[0]) * ease(dt, 0.06);
    grip.sway[1] += (-swing * swing * 0.012 - me.velZ * 0.002 - grip.sway[1]) * ease(dt, 0.06);
    this.#boom = 0;
    camera.look(above(me), aim.yaw, limitPitch(aim.pitch));
    return Math.floor(before) !== Math.floor(this.#walked);
  }

  /** Backs away from a downed player, turning to whoever did it if they are in sight. */
  fallen(me: Body, killer: Body | undefined, dt: number): void {
    const seen = killer && clear(above(me), above(killer));
    const yaw = seen ? angles(sub(above(killer), above(me))).yaw : this.camera.yaw;
    this.#trail(above(me), yaw, -0.3, 4, dt, 0.3);
  }

  follow(body: Body, dt: number): void {
    this.#trail(above(body, 2.15), body.yaw, limitPitch(body.pitch) * 0.7 - 0.14, 3.2, dt, 0.12);
  }

  overview(dt: number): void {
    const { camera } = this;
    this.#orbit.yaw += dt * 0.04;
    const { yaw, pitch } = this.#orbit;
    camera.look(add([0, 0, -3], direction(yaw, pitch), -Math.max(42, 34 / camera.wide)), yaw, pitch);
  }

  /** Looks past a point from up to `distance` behind it, staying this side of any wall. */
  #trail(at: Vec3, yaw: number, pitch: number, distance: number, dt: number, settle: number): void {
    const { camera } = this;
    yaw = camera.yaw + arc(camera.yaw, yaw) * ease(dt, settle);
    pitch = camera.pitch + (pitch - camera.pitch) * ease(dt, settle);
    const back = times(direction(yaw, pitch), -1);
    this.#boom = Math.min(this.#boom + (distance - this.#boom) * ease(dt, 0.25), cast(at, back, distance + 1) * 0.85);
    camera.look(add(at, back, this.#boom), yaw, pitch);
  }
}
