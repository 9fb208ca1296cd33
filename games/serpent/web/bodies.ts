import type { Camera, Point } from "roomtide/shell";
import { GLOW, skinOf, TURN } from "./skin";
import { Spine } from "./spine";
import type { Serpent } from "./types.gen";

/** The tail narrows over this many vertices, and the pattern starts this many behind the head. */
const TAPER = 10;
const NECK = 5;

/** What is remembered of a serpent from frame to frame. */
interface Look {
  readonly spine: Spine;
  /** The strength of the boost's glow, from 0 to 1. */
  heat: number;
  /** Where the pupils point. */
  readonly gaze: Point;
}

/** Draws the serpents. */
export class Bodies {
  readonly #looks = new WeakMap<Serpent, Look>();

  constructor(private readonly camera: Camera) {}

  spineOf(s: Serpent): Spine {
    return this.#lookOf(s).spine;
  }

  #lookOf(s: Serpent): Look {
    let look = this.#looks.get(s);
    if (!look) this.#looks.set(s, (look = { spine: new Spine(), heat: 0, gaze: { x: s.dirX, y: s.dirY } }));
    return look;
  }

  /** Its spine must have followed it. `towards` is where its player is steering, if that is known. */
  draw(g: CanvasRenderingContext2D, s: Serpent, now: number, dt: number, towards?: Point): void {
    const look = this.#lookOf(s);
    const ease = 1 - Math.exp(-12 * dt);
    const aim = towards && (towards.x || towards.y) ? towards : { x: s.dirX, y: s.dirY };
    look.heat += (Number(s.boosting) - look.heat) * ease;
    look.gaze.x += (aim.x - look.gaze.x) * ease;
    look.gaze.y += (aim.y - look.gaze.y) * ease;

    g.save();
    this.#shadow(g, s, look.spine);
    if (look.heat > 0.02) this.#glow(g, s, look, now);
    g.globalAlpha = s.state === "hatchling" ? 0.3 + 0.15 * Math.sin(now / 70) : 1;
    this.#scales(g, s, look.spine);
    g.globalAlpha = 1;
    if (this.camera.sees(s, s.girth)) this.#eyes(g, s, look, now);
    g.restore();
  }

  #shadow(g: CanvasRenderingContext2D, { girth }: Serpent, { points, count }: Spine): void {
    const at = { x: 0, y: 0 };
    g.beginPath();
    for (let i = 0, joined = false; i < count - TAPER / 2; i += 2) {
      at.x = points[2 * i] + 0.12 * girth;
      at.y = points[2 * i + 1] + 0.28 * girth;
      const seen = this.camera.sees(at, 2 * girth);
      if (seen && joined) g.lineTo(at.x, at.y);
      else if (seen) g.moveTo(at.x, at.y);
      joined = seen;
    }
    g.lineCap = g.lineJoin = "round";
    g.lineWidth = 2.25 * girth;
    g.strokeStyle = "#01040b70";
    g.stroke();
  }

  /** Waves of light run down a boosting body. */
  #glow(g: CanvasRenderingContext2D, { girth, skin }: Serpent, { spine, heat }: Look, now: number): void {
    const { pellet } = skinOf(skin);
    const at = { x: 0, y: 0 };
    const size = 0.85 * girth * GLOW;
    g.globalCompositeOperation = "lighter";
    for (let i = 0; i < spine.count - TAPER / 2; i += 3) {
      at.x = spine.points[2 * i];
      at.y = spine.points[2 * i + 1];
      if (!this.camera.sees(at, size)) continue;
      g.globalAlpha = heat * (0.5 + 0.3 * Math.sin(i / 5 - now / 55));
      g.drawImage(pellet, at.x - size, at.y - size, 2 * size, 2 * size);
    }
    g.globalCompositeOperation = "source-over";
  }

  /** From the tail forwards, so that a serpent crosses over itself. */
  #scales(g: CanvasRenderingContext2D, { girth, length, skin }: Serpent, { points, count }: Spine): void {
    const { scales, period, band } = skinOf(skin);
    const world = g.getTransform();
    const at = { x: 0, y: 0 };
    const last = length / (girth / 3);
    for (let i = count - 1; i >= 0; i--) {
      at.x = points[2 * i];
      at.y = points[2 * i + 1];
      if (!this.camera.sees(at, girth)) continue;
      const before = 2 * Math.max(i - 2, 0);
      const after = 2 * Math.min(i + 2, count - 1);
      const dx = points[before] - points[after];
      const dy = points[before + 1] - points[after + 1];
      const tip = 1 - Math.min(Math.max(last - i, 0) / Math.min(TAPER, last), 1);
      const k = (world.a * girth * (1 - 0.62 * tip * tip)) / (Math.sqrt(dx * dx + dy * dy) || 1);
      g.setTransform(k * dx, k * dy, -k * dy, k * dx, world.e + world.a * at.x, world.f + world.a * at.y);
      g.drawImage(scales[i >= NECK && (i - NECK) % period < band ? 1 : 0], -1, -1, 2, 2);
    }
    g.setTransform(world);
  }

  #eyes(g: CanvasRenderingContext2D, s: Serpent, { gaze, spine }: Look, now: number): void {
    const heading = Math.atan2(s.dirY, s.dirX);
    const glance = Math.atan2(gaze.y, gaze.x) - heading;
    const [x, y] = [0.16 * Math.cos(glance), 0.16 * Math.sin(glance)];
    const blink = (now + 977 * s.id) % 4300 < 110;
    const disc = (cx: number, cy: number, radius: number, color: string) => {
      g.fillStyle = color;
      g.beginPath();
      g.arc(cx, cy, radius, 0, TURN);
      g.fill();
    };
    g.translate(spine.head.x, spine.head.y);
    g.rotate(heading);
    g.scale(s.girth, s.girth);
    for (const side of [-0.48, 0.48]) {
      disc(0.3, side, 0.47, "#06101ea0");
      disc(0.3, side, 0.41, blink ? skinOf(s.skin).color : "#fff");
      if (blink) continue;
      disc(0.3 + x, side + y, 0.24, "#0a1020");
      disc(0.36 + x, side + y - 0.08, 0.07, "#fff");
    }
  }
}
