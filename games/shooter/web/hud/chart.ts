import { element, type Point, type View } from "roomtide/shell";
import { both, clear, halfX, halfY, pads, portal, roof, solids } from "../level";
import { css, healing, paint, portalLight } from "../palette";
import { above } from "../pose";
import { scoreOf, suitOf } from "../scene";
import type { Body, World } from "../types.gen";
import { mix, type Vec3 } from "../vec";
import { inSight } from "./visor";

const byHeight = [...solids].sort((a, b) => a.max[2] - b.max[2]);

/** The map from above. It marks only whom the player has a line of sight to, not all that the server sent. */
export class Chart {
  readonly #canvas = element("canvas", "chart");
  readonly #pen = this.#canvas.getContext("2d")!;
  /** CSS pixels to the metre. */
  #scale = 1;

  constructor(layer: HTMLElement) {
    this.#canvas.hidden = true;
    layer.append(this.#canvas);
  }

  get open(): boolean {
    return !this.#canvas.hidden;
  }

  set open(open: boolean) {
    this.#canvas.hidden = !open;
  }

  /** Where a place in the world is on the screen. */
  toScreen({ x, y }: Point, view: View): Point {
    const stage = view.stage!;
    this.#scale = Math.min(stage.width / (2 * halfX + 2), stage.height / (2 * halfY + 2));
    return { x: stage.x + stage.width / 2 + x * this.#scale, y: stage.y + stage.height / 2 - y * this.#scale };
  }

  /** `yaw` is the player's local facing. A spectator has no `me`, and sees everyone. */
  draw(world: World, me: Body | undefined, yaw: number, pointer: Point, view: View): void {
    const pen = this.#pen;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(view.width * ratio), Math.round(view.height * ratio)];
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    pen.reset();
    const middle = this.toScreen({ x: 0, y: 0 }, view);
    const scale = this.#scale;
    pen.setTransform(ratio * scale, 0, 0, -ratio * scale, middle.x * ratio, middle.y * ratio);
    this.#ground();

    pen.fillStyle = css(healing);
    for (const pickup of world.pickups) {
      if (me && !clear(above(me), above(pickup, 0.6))) continue;
      pen.fillRect(pickup.x - 0.5, pickup.y - 0.17, 1, 0.34);
      pen.fillRect(pickup.x - 0.17, pickup.y - 0.5, 0.34, 1);
    }
    const marked = world.bodies.filter((body) => body.health > 0 && body !== me && (!me || inSight(above(me), body)));
    for (const body of marked) this.#marker(body, body.yaw, css(suitOf(world, body.id)));
    if (me) {
      pen.fillStyle = "#ffffff22";
      pen.beginPath();
      pen.moveTo(me.x, me.y);
      pen.arc(me.x, me.y, 7, yaw - 0.8, yaw + 0.8);
      pen.fill();
      this.#marker(me, yaw, "#fff");
    }

    pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    pen.font = "600 12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillStyle = pen.strokeStyle = "#fff";
    for (const body of marked) {
      const at = this.toScreen(body, view);
      pen.fillText(scoreOf(world, body.id)?.name ?? "", at.x, at.y - scale - 4, 120);
    }
    if (!me) return;
    pen.lineWidth = 2;
    pen.beginPath();
    pen.arc(pointer.x, pointer.y, 7, 0, 2 * Math.PI);
    pen.stroke();
  }

  #ground(): void {
    const pen = this.#pen;
    const level = (z: number) => css(mix([0.1, 0.15, 0.24], [0.33, 0.42, 0.55], z / 3));
    for (const s of byHeight) {
      const { min, max, slope } = s;
      // A lintel or a beam overhead would hide the way under it.
      if (min[2] > 3) continue;
      if (max[2] > 3) pen.fillStyle = css(paint(min[0] + max[0]), min[0] + max[0] ? 0.35 : 0.9);
      else if (slope[0] || slope[1]) {
        const far = slope[0] ? [max[0], min[1]] : [min[0], max[1]];
        const fill = (pen.fillStyle = pen.createLinearGradient(min[0], min[1], far[0], far[1]));
        fill.addColorStop(0, level(roof(s, min[0], min[1])));
        fill.addColorStop(1, level(roof(s, far[0], far[1])));
      } else pen.fillStyle = level(max[2]);
      pen.fillRect(min[0], min[1], max[0] - min[0], max[1] - min[1]);
    }
    pen.strokeStyle = "#ffd23f";
    pen.lineWidth = 0.25;
    for (const [x, y] of pads) {
      pen.beginPath();
      pen.arc(x, y, 0.85, 0, 2 * Math.PI);
      pen.stroke();
    }
    for (const [x, y] of both(portal.at as Vec3)) {
      pen.fillStyle = css(portalLight(x));
      pen.beginPath();
      pen.ellipse(x, y, 0.8, portal.width / 2, 0, 0, 2 * Math.PI);
      pen.fill();
    }
  }

  #marker({ x, y }: Point, yaw: number, color: string): void {
    const pen = this.#pen;
    const size = Math.max(1, 9 / this.#scale);
    pen.beginPath();
    for (const [turn, reach] of [
      [0, 1],
      [2.45, 0.85],
      [Math.PI, 0.3],
      [-2.45, 0.85],
    ]) {
      pen.lineTo(x + Math.cos(yaw + turn) * reach * size, y + Math.sin(yaw + turn) * reach * size);
    }
    pen.closePath();
    pen.strokeStyle = "#0a111e";
    pen.fillStyle = color;
    pen.stroke();
    pen.fill();
  }
}
