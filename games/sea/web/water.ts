import type { Grid, Vec } from "roomtide";
import { type Camera, element } from "roomtide/shell";
import { currentAt, FAINTEST, POINTS, type Streak, Streaks } from "./streaks";
import { length, MAX_CURRENT, SIDE } from "./measures";

/** From water that flows away from the goal to water that flows to it. */
const HUES = ["#bb84ff", "#8590ff", "#3fa2ff", "#38dcf0", "#8dffe4"];
const LIGHTS = 4;
/** The glow is painted this many pixels square, and stretched. */
const GLOW = 48;
const SPECKS = 260;

/** Paints the sea: the deep, the glow of its lanes, and the streaks in them. */
export class Water {
  readonly #streaks = new Streaks(2600);
  /** Streaks by hue and light, so that a few strokes draw them all. */
  readonly #batches = Array.from({ length: HUES.length * LIGHTS }, (): Streak[] => []);
  readonly #glow = Object.assign(element("canvas"), { width: GLOW, height: GLOW }).getContext("2d")!;
  readonly #pixels = this.#glow.createImageData(GLOW, GLOW);
  readonly #favour = new Float32Array(GLOW * GLOW);
  readonly #specks = Array.from({ length: SPECKS }, () => [Math.random(), Math.random(), Math.random()]);

  advance(currents: Grid, goal: Vec, dt: number): void {
    this.#streaks.advance(currents, goal, dt);
    const { data } = this.#pixels;
    const current = { x: 0, y: 0 };
    for (let i = 0; i < GLOW * GLOW; i++) {
      const x = (((i % GLOW) + 0.5) / GLOW) * SIDE;
      const y = ((Math.floor(i / GLOW) + 0.5) / GLOW) * SIDE;
      const speed = length(currentAt(currents, x, y, current));
      const lit = Math.max(0, (speed - FAINTEST) / MAX_CURRENT) ** 0.8;
      const [dx, dy] = [goal.x - x, goal.y - y];
      const favour = (current.x * dx + current.y * dy) / ((speed + 1) * Math.sqrt(dx * dx + dy * dy + 4000));
      const good = (this.#favour[i] += (favour / 2 + 0.5 - this.#favour[i]) * Math.min(1, 5 * dt));
      const shallow = 1 - Math.sqrt((x / SIDE - 0.5) ** 2 + (y / SIDE - 0.5) ** 2);
      data[4 * i] = 3 + lit * 52 * (1 - good);
      data[4 * i + 1] = 9 + 14 * shallow + lit * (14 + 86 * good * good);
      data[4 * i + 2] = 22 + 26 * shallow + lit * (92 - 10 * good);
      data[4 * i + 3] = 255;
    }
    this.#glow.putImageData(this.#pixels, 0, 0);
  }

  paintFloor(g: CanvasRenderingContext2D): void {
    g.drawImage(this.#glow.canvas, 0, 0, SIDE, SIDE);
    // Specks on the sea bed give still water something to move against.
    g.fillStyle = "#7fb4e633";
    for (const [x, y, size] of this.#specks) g.fillRect(x * SIDE, y * SIDE, 0.8 + size, 0.8 + size);
    for (const [width, color] of [
      [14, "#3fa2ff10"],
      [6, "#3fa2ff20"],
      [1.5, "#5fc4ffa0"],
    ] as const) {
      g.lineWidth = width;
      g.strokeStyle = color;
      g.strokeRect(0, 0, SIDE, SIDE);
    }
  }

  paintStreaks(g: CanvasRenderingContext2D, camera: Camera): void {
    for (const batch of this.#batches) batch.length = 0;
    for (const streak of this.#streaks.all) {
      if (streak.light === 0 || !camera.sees(streak, 55)) continue;
      const hue = Math.round(((streak.favour + 1) / 2) ** 1.5 * (HUES.length - 1));
      this.#batches[hue * LIGHTS + Math.ceil(streak.light * LIGHTS) - 1].push(streak);
    }
    g.save();
    g.globalCompositeOperation = "lighter";
    // A stroke of at most one pixel is by far the cheapest to draw.
    const hair = 1 / g.getTransform().a;
    this.#batches.forEach((batch, i) => {
      const light = ((i % LIGHTS) + 1) / LIGHTS;
      g.strokeStyle = HUES[Math.floor(i / LIGHTS)];
      // A long faint tail under a short bright head shows the way of the flow even in a still picture.
      stroke(g, batch, POINTS, Math.max(hair, 0.7), 0.4 * light);
      stroke(g, batch, 3, Math.max(hair, 0.9), 0.4 * light);
      g.globalAlpha = 0.85 * light;
      g.fillStyle = g.strokeStyle;
      for (const { x, y } of batch) g.fillRect(x - 0.8, y - 0.8, 1.6, 1.6);
    });
    g.restore();
  }
}

function stroke(g: CanvasRenderingContext2D, batch: Streak[], points: number, width: number, alpha: number): void {
  g.lineWidth = width;
  g.globalAlpha = alpha;
  g.beginPath();
  for (const { path } of batch) {
    g.moveTo(path[0], path[1]);
    for (let i = 2; i < 2 * points; i += 2) g.lineTo(path[i], path[i + 1]);
  }
  g.stroke();
}
