import type { Vec } from "roomtide";
import { caption, disc, TURN } from "./light";

const MAX_SPARKS = 400;

/** A fleck of light, or a word if it has `text`, which flies off and fades. */
interface Spark extends Vec {
  dx: number;
  dy: number;
  left: number;
  readonly color: string;
  readonly text?: string;
}

export class Sparks {
  #all: Spark[] = [];

  burst({ x, y }: Vec, count: number, color: string): void {
    for (let i = 0; i < count; i++) {
      const [angle, speed] = [Math.random() * TURN, 40 + 170 * Math.random()];
      this.#add({
        x,
        y,
        dx: speed * Math.cos(angle),
        dy: speed * Math.sin(angle),
        left: 0.4 + 0.5 * Math.random(),
        color,
      });
    }
  }

  say({ x, y }: Vec, text: string, color: string): void {
    this.#add({ x, y: y - 24, dx: 0, dy: -90, left: 1.2, color, text });
  }

  paint(g: CanvasRenderingContext2D, dt: number): void {
    this.#all = this.#all.filter((spark) => (spark.left -= dt) > 0);
    const slowing = Math.exp(-3 * dt);
    for (const spark of this.#all) {
      spark.x += (spark.dx *= slowing) * dt;
      spark.y += (spark.dy *= slowing) * dt;
      g.globalAlpha = Math.min(1, 2.5 * spark.left);
      if (spark.text) caption(g, spark.x, spark.y, 20, spark.color, spark.text);
      else disc(g, spark.x, spark.y, 0.8 + 2 * spark.left, spark.color);
    }
    g.globalAlpha = 1;
  }

  /** Events still arrive in a hidden tab, which paints nothing. */
  #add(spark: Spark): void {
    if (!document.hidden && this.#all.length < MAX_SPARKS) this.#all.push(spark);
  }
}
