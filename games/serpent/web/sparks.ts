import type { Camera } from "roomtide/shell";
import { GLOW, skinOf, TURN } from "./skin";
import type { Spine } from "./spine";
import type { Serpent } from "./types.gen";

const MAX_SPARKS = 600;

interface Spark {
  x: number;
  y: number;
  dx: number;
  dy: number;
  radius: number;
  skin: number;
  /** In seconds. */
  age: number;
  life: number;
}

/** The flying embers of a burst. They are only for show. */
export class Sparks {
  #sparks: Spark[] = [];

  constructor(private readonly camera: Camera) {}

  /** The body flares up where it lay, and throws embers, most of them from the head. */
  burst({ girth, skin }: Serpent, { points, count }: Spine): void {
    const add = (i: number, speed: number, radius: number, life: number) => {
      const [x, y, angle] = [points[2 * i], points[2 * i + 1], TURN * Math.random()];
      if (this.#sparks.length >= MAX_SPARKS || !this.camera.sees({ x, y }, 60)) return;
      this.#sparks.push({ x, y, dx: speed * Math.cos(angle), dy: speed * Math.sin(angle), radius, skin, age: 0, life });
    };
    add(0, 0, 2 * girth, 0.25);
    for (let i = 0; i < 24; i++) add(0, 80 + 260 * Math.random(), 1 + 1.5 * Math.random(), 0.5 + Math.random() / 2);
    for (let i = 0; i < count; i += 3) {
      add(i, 25, girth * (0.3 + 0.5 * Math.random()), 0.2 + 0.3 * Math.random());
      add(i, 30 + 120 * Math.random(), girth * (0.1 + 0.15 * Math.random()), 0.4 + Math.random() / 2);
    }
  }

  draw(g: CanvasRenderingContext2D, dt: number): void {
    if (this.#sparks.length === 0) return;
    const drag = Math.exp(-3.5 * dt);
    this.#sparks = this.#sparks.filter((spark) => (spark.age += dt) < spark.life);
    g.globalCompositeOperation = "lighter";
    for (const spark of this.#sparks) {
      spark.x += (spark.dx *= drag) * dt;
      spark.y += (spark.dy *= drag) * dt;
      const size = spark.radius * GLOW;
      g.globalAlpha = 1 - spark.age / spark.life;
      g.drawImage(skinOf(spark.skin).pellet, spark.x - size, spark.y - size, 2 * size, 2 * size);
    }
    g.globalCompositeOperation = "source-over";
    g.globalAlpha = 1;
  }
}
