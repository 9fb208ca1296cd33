import type { Grid, Vec } from "roomtide";
import { length, MAX_CURRENT, SIDE } from "./measures";

/** Currents slower than this are not drawn. */
export const FAINTEST = 0.05 * MAX_CURRENT;
/** The points in a streak, and the seconds of flow between two of them. */
export const POINTS = 5;
const SPACING = 0.085;
/** How often a second an unused streak appears, where the water is at its fastest. */
const BIRTH_RATE = 9;

/** Writes the current at a point into `out`, blending the four nearest cells. */
export function currentAt({ width, height, values }: Grid, x: number, y: number, out: Vec): Vec {
  const u = Math.min(Math.max((x / SIDE) * width - 0.5, 0), width - 1);
  const v = Math.min(Math.max((y / SIDE) * height - 0.5, 0), height - 1);
  const column = Math.min(Math.floor(u), width - 2);
  const row = Math.min(Math.floor(v), height - 2);
  const right = u - column;
  const down = v - row;
  const a = 2 * (row * width + column);
  const b = a + 2 * width;
  out.x = mix(mix(values[a], values[a + 2], right), mix(values[b], values[b + 2], right), down);
  out.y = mix(mix(values[a + 1], values[a + 3], right), mix(values[b + 1], values[b + 3], right), down);
  return out;
}

const mix = (a: number, b: number, share: number) => a + (b - a) * share;

/** A speck of light that the water carries. */
export interface Streak extends Vec {
  /** x and y of each point, from the head back upstream. */
  readonly path: Float32Array;
  /** From 0, when it is not to be drawn, to 1. */
  light: number;
  /** From -1, when it flows away from the goal, to 1. */
  favour: number;
  age: number;
  life: number;
}

/** Streaks that move exactly as the water does, and crowd where it is fast. */
export class Streaks {
  readonly all: readonly Streak[];
  readonly #random: () => number;
  readonly #current = { x: 0, y: 0 };

  constructor(count: number, random = Math.random) {
    this.#random = random;
    this.all = Array.from({ length: count }, () => {
      return { x: 0, y: 0, path: new Float32Array(2 * POINTS), light: 0, favour: 0, age: 0, life: 0 };
    });
  }

  advance(currents: Grid, goal: Vec, dt: number): void {
    const current = this.#current;
    for (const streak of this.all) {
      streak.light = 0;
      const born = (streak.age += dt) >= streak.life;
      if (born && !this.#spawn(streak, currents, dt)) continue;
      currentAt(currents, streak.x, streak.y, current);
      streak.x += current.x * dt;
      streak.y += current.y * dt;
      const speed = length(currentAt(currents, streak.x, streak.y, current));
      if (speed < FAINTEST || Math.min(streak.x, streak.y) < 0 || Math.max(streak.x, streak.y) > SIDE) {
        streak.life = 0;
        continue;
      }
      const fade = Math.min(1, 4 * streak.age + 0.01, 3 * (streak.life - streak.age));
      streak.light = fade * Math.min(1, 0.3 + speed / (0.8 * MAX_CURRENT));
      const dx = goal.x - streak.x;
      const dy = goal.y - streak.y;
      const favour = (current.x * dx + current.y * dy) / (speed * Math.sqrt(dx * dx + dy * dy + 1));
      streak.favour = mix(streak.favour, favour, born ? 1 : Math.min(1, 5 * dt));
      this.#trace(streak, currents);
    }
  }

  #spawn(streak: Streak, currents: Grid, dt: number): boolean {
    streak.x = this.#random() * SIDE;
    streak.y = this.#random() * SIDE;
    const speed = length(currentAt(currents, streak.x, streak.y, this.#current));
    if (this.#random() >= (BIRTH_RATE * dt * speed) / MAX_CURRENT) return false;
    streak.age = 0;
    streak.life = 0.9 + 1.3 * this.#random();
    return true;
  }

  #trace({ x, y, path }: Streak, currents: Grid): void {
    for (let i = 0; i < path.length; i += 2) {
      path[i] = x;
      path[i + 1] = y;
      currentAt(currents, x, y, this.#current);
      x -= this.#current.x * SPACING;
      y -= this.#current.y * SPACING;
    }
  }
}
