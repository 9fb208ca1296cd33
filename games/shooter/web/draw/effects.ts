import { cast } from "../level";
import { white } from "../palette";
import { pose, type Stance } from "../pose";
import { add, length, mix, sub, times, unit, type Vec3 } from "../vec";
import type { Camera } from "./camera";
import { coat } from "./figures";
import type { Renderer } from "./renderer";
import { Shape } from "./shaders";

/** Draws itself at an age in seconds, and with the share of its life that is left. */
type Draw = (r: Renderer, age: number, left: number) => void;

/** The oldest effects give way past this many. */
const mostEffects = 160;

const scatter = (speed: number): Vec3 =>
  times(unit([Math.random() - 0.5, Math.random() - 0.5, Math.random() - 0.3]), speed * (0.4 + Math.random()));
const thrown = (from: Vec3, speed: Vec3, age: number): Vec3 => add(add(from, speed, age), [0, 0, -7 * age * age]);

/** Short-lived pictures, which the rules know nothing of. */
export class Effects {
  #live: { age: number; life: number; draw: Draw }[] = [];

  constructor(private readonly camera: Camera) {}

  tracer(from: Vec3, to: Vec3, color: Vec3): void {
    const reach = length(sub(to, from));
    this.#add(0.22, (r, age, left) => {
      // It thins towards the muzzle, which may be a hand's breadth from the eye.
      for (let start = age * 6, end; start < reach; start = end) {
        end = Math.min(start * 2 + 0.5, reach);
        const radius = Math.min(0.004 + start * 0.012, 0.05) * (0.5 + left / 2);
        r.beam(mix(from, to, start / reach), mix(from, to, end / reach), radius, color, left);
      }
    });
  }

  sparks(at: Vec3, color: Vec3): void {
    const speeds = Array.from({ length: 7 }, () => scatter(4));
    this.#add(0.3, (r, age, left) => {
      r.glow(at, 0.2 + age * 1.6, times(mix(color, white, left), left));
      for (const speed of speeds) r.beam(thrown(at, speed, age), thrown(at, speed, age + 0.04), 0.02, color, left);
    });
  }

  scorch(at: Vec3): void {
    this.#add(3, (r, _, left) => r.glow(at, 0.11, [left ** 9, 0.4 * left ** 14, 0], 0.8 * left));
  }

  /** A downed body comes apart into its capsules. */
  shatter(body: Stance, color: Vec3): void {
    const middle: Vec3 = [body.x, body.y, body.z + 1];
    const floor = middle[2] - cast(middle, [0, 0, -1], 20);
    const pieces = pose(body).map((part) => ({ ...part, speed: add(scatter(3), [0, 0, 2.5]), spin: scatter(1) }));
    this.#add(1.1, (r, age, left) => {
      for (const { a, b, radius, look, speed, spin } of pieces) {
        const at = thrown(mix(a, b, 0.5), speed, age);
        // Pieces shrink away near the eye, where they would hide the next enemy.
        const size = Math.min(0.85 * Math.sqrt(left), length(sub(at, this.camera.eye)) ** 2 / 12);
        at[2] = Math.max(at[2], floor + radius * size);
        const half = times(unit(add(sub(b, a), spin, age)), (length(sub(b, a)) / 2) * size);
        r.capsule(sub(at, half), add(at, half), radius * size, mix(coat(look, color), white, left ** 12), {
          sun: 1,
          shine: left ** 6,
        });
      }
      const flash = times(color, Math.min(length(sub(middle, this.camera.eye)) / 6, 1) ** 2);
      r.glow(middle, 1.3, times(flash, left ** 8));
      r.glow(middle, 0.5 + age * 5, times(flash, left ** 5), 0, Shape.ring);
    });
  }

  draw(r: Renderer, dt: number): void {
    for (const effect of this.#live) effect.draw(r, effect.age, 1 - effect.age / effect.life);
    this.#live = this.#live.filter((effect) => (effect.age += dt) < effect.life);
  }

  #add(life: number, draw: Draw): void {
    if (this.#live.push({ age: 0, life, draw }) > mostEffects) this.#live.shift();
  }
}
