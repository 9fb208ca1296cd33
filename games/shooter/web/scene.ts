import type { Tone } from "roomtide/shell";
import type { Camera } from "./draw/camera";
import { Effects } from "./draw/effects";
import { drawFighter, drawFittings, drawPickup, drawWeapon, type Grip } from "./draw/figures";
import type { Renderer } from "./draw/renderer";
import { cast } from "./level";
import { suit } from "./palette";
import { above, clearance, joints, limitPitch, place } from "./pose";
import { sounds } from "./sounds";
import type { Body, Score, World } from "./types.gen";
import { add, direction, dot, length, mix, sub, type Vec3 } from "./vec";

const weaponRange = 80;
const earshot = 45;

/** The line of the scoreboard of a body. */
export const scoreOf = (world: World, body: number): Score | undefined => world.scores.find((s) => s.body === body);

export const suitOf = (world: World, body: number): Vec3 => suit(scoreOf(world, body)?.color ?? 0);

/** Draws the arena, and makes effects and sounds of the changes that it sees in the bodies. */
export class Scene {
  readonly #effects: Effects;
  /** A row is a new object when it comes back into view, so what happened meanwhile is not played. */
  readonly #before = new WeakMap<Body, { shots: number; health: number; flash: number }>();
  #ownShot: { from: Vec3; dir: Vec3 } | undefined;

  constructor(
    private readonly camera: Camera,
    private readonly grip: Grip,
    private readonly sound: (...tones: Tone[]) => void,
  ) {
    this.#effects = new Effects(camera);
  }

  /** Shows the player's own shot in the next frame. */
  fire(from: Vec3, yaw: number, pitch: number): void {
    this.#ownShot = { from, dir: direction(yaw, limitPitch(pitch)) };
    this.grip.recoil = 1;
    this.sound(...sounds.fire);
  }

  draw(r: Renderer, world: World, me: Body | undefined, seconds: number, dt: number): void {
    drawFittings(r, seconds);
    for (const pickup of world.pickups) drawPickup(r, pickup, seconds);
    for (const body of world.bodies) {
      const color = suitOf(world, body.id);
      const flash = this.#notice(world, body, color, body === me, dt);
      if (body.health > 0 && body !== me && this.camera.shows(above(body, 1), 1.3)) {
        drawFighter(r, body, color, flash, seconds);
      }
    }
    if (me?.health) {
      const color = suitOf(world, me.id);
      const muzzle = drawWeapon(r, this.camera, color, this.grip);
      if (this.#ownShot) this.#shoot(world, me, muzzle, this.#ownShot.from, this.#ownShot.dir, color);
    }
    this.#ownShot = undefined;
    this.grip.recoil *= Math.exp(-dt * 13);
    this.#effects.draw(r, dt);
    r.draw(seconds);
  }

  /** Plays what a body has done since the last frame, and returns how brightly it flashes from a hit. */
  #notice(world: World, body: Body, color: Vec3, own: boolean, dt: number): number {
    const before = this.#before.get(body) ?? { shots: body.shots, health: body.health, flash: 0 };
    if (body.shots !== before.shots && !own) {
      const muzzle = place(body, joints.muzzle);
      this.#shoot(world, body, muzzle, above(body), direction(body.yaw, limitPitch(body.pitch)), color);
      this.#soundAt(muzzle, sounds.distantFire);
    }
    if (body.health === 0 && before.health > 0) {
      this.#effects.shatter(body, color);
      this.#soundAt(above(body), sounds.shatter);
    }
    const flash = body.health < before.health ? 0.6 : before.flash * Math.exp(-dt * 12);
    this.#before.set(body, { shots: body.shots, health: body.health, flash });
    return flash;
  }

  #shoot(world: World, shooter: Body, muzzle: Vec3, from: Vec3, dir: Vec3, color: Vec3): void {
    const wall = cast(from, dir, weaponRange);
    let reach = wall;
    for (const body of world.bodies) {
      const along = dot(sub(above(body, 1), from), dir);
      if (body !== shooter && body.health > 0 && along > 0 && along < reach && clearance(body, from, dir) < 0) {
        reach = along;
      }
    }
    const end = add(from, dir, reach - (reach < wall ? 0.3 : 0.1));
    // A shot that lands on the viewer stops short: at the eye, its flash would fill the screen.
    const dazzling = reach < wall && length(sub(end, this.camera.eye)) < 1.5;
    this.#effects.tracer(muzzle, dazzling ? mix(muzzle, end, Math.max(1 - 1.5 / reach, 0.1)) : end, color);
    if (reach < weaponRange && !dazzling) this.#effects.sparks(end, color);
    if (reach === wall && wall < weaponRange) this.#effects.scorch(end);
  }

  #soundAt(at: Vec3, tones: Tone[]): void {
    const to = sub(at, this.camera.eye);
    const distance = length(to) + 0.5;
    if (distance > earshot) return;
    const pan = dot(to, this.camera.right) / distance;
    this.sound(...tones.map((tone) => ({ ...tone, pan, volume: (tone.volume ?? 0.5) / (1 + distance / 8) })));
  }
}
