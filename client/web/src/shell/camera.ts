import type { Point } from "./controller";
import type { View } from "./view";

/** CSS pixels between the edge of the world and that of the stage. A label above a body fits in the top one. */
const MARGIN = 10;
const TOP_MARGIN = 40;
const RIPPLE_MS = 550;
const MAX_RIPPLES = 64;
const TURN = 2 * Math.PI;

/** Maps a 2D world, with y pointing down, onto the canvas, and draws the commonest things in it. */
export class Camera {
  /** The point of the world at the screen's centre. */
  x = 0;
  y = 0;
  /** CSS pixels for each unit of the world. */
  scale = 1;
  /** A screen smaller than this many CSS pixels squared shows less of the world, so that a finger can still hit things. */
  smallestScreen = 960;

  #width = 0;
  #height = 0;
  #context: CanvasRenderingContext2D | undefined;
  #arrow: Path2D | undefined;
  #ripples: (Point & { radius: number; color: string; start: number })[] = [];

  /**
   * `world` is the size of the world, which starts at (0, 0). Without it there is
   * no edge and no floor. Its `floor` paints the ground in place of the usual grid.
   */
  constructor(private readonly world?: { width: number; height: number; floor?(g: CanvasRenderingContext2D): void }) {}

  /**
   * Starts a frame: clears the canvas, draws the floor, and returns the context
   * in the world's units. The screen shows about as much as a square of side
   * `span` around `centre`. With no centre it shows the whole world. Either way,
   * an edge of the world can be seen clear of the HUD.
   */
  begin(view: View, centre?: Point, span = 1000): CanvasRenderingContext2D {
    const { width, height, ratio, stage = { x: 0, y: 0, width, height } } = view;
    const [left, top] = [stage.x + MARGIN, stage.y + TOP_MARGIN];
    const [across, down] = [stage.width - 2 * MARGIN, stage.height - TOP_MARGIN - MARGIN];
    const { world } = this;
    this.#width = width;
    this.#height = height;
    this.scale =
      world && !centre
        ? Math.max(1e-3, Math.min(across / world.width, down / world.height))
        : Math.max(Math.sqrt(width * height), this.smallestScreen) / span;
    this.x = this.#confine(centre?.x ?? 0, world?.width, left - width / 2, across);
    this.y = this.#confine(centre?.y ?? 0, world?.height, top - height / 2, down);

    const g = (this.#context ??= view.canvas.getContext("2d", { alpha: false })!);
    g.resetTransform();
    g.globalAlpha = 1;
    g.fillStyle = "#0a111e";
    g.fillRect(0, 0, view.canvas.width, view.canvas.height);
    const k = this.scale * ratio;
    g.setTransform(k, 0, 0, k, (width / 2) * ratio - this.x * k, (height / 2) * ratio - this.y * k);
    if (world?.floor) world.floor(g);
    else if (world) this.#drawFloor(g, world.width, world.height);
    this.#drawRipples(g, view.now);
    return g;
  }

  /** The point of the world under a point of the screen, such as the pointer. */
  toWorld({ x, y }: Point): Point {
    return { x: this.x + (x - this.#width / 2) / this.scale, y: this.y + (y - this.#height / 2) / this.scale };
  }

  /** Whether any of a circle may be on the screen. */
  sees({ x, y }: Point, radius = 0): boolean {
    return (
      (Math.abs(x - this.x) - radius) * this.scale <= this.#width / 2 &&
      (Math.abs(y - this.y) - radius) * this.scale <= this.#height / 2
    );
  }

  /** Draws a lit ball. `halo` marks it out, as for the player's own. */
  disc({ x, y }: Point, radius: number, color: string, halo = false): void {
    const g = this.#context!;
    const fill = (dx: number, dy: number, size: number, style: string, alpha: number) => {
      g.globalAlpha = alpha;
      g.fillStyle = style;
      g.beginPath();
      g.arc(x + dx * radius, y + dy * radius, size * radius, 0, TURN);
      g.fill();
    };
    fill(0, 0, 1.45, color, 0.13);
    if (halo) fill(0, 0, 1.16, "#fff", 1);
    fill(0, 0, 1, color, 1);
    fill(-0.3, -0.34, 0.3, "#fff", 0.4);
    g.globalAlpha = 1;
  }

  /** Writes a name `above` units over a point, at the same size whatever the zoom. */
  label({ x, y }: Point, above: number, text: string): void {
    const g = this.#context!;
    g.save();
    g.translate(x, y - above);
    g.scale(1 / this.scale, 1 / this.scale);
    g.font = "600 13px system-ui, sans-serif";
    g.textAlign = "center";
    g.lineJoin = "round";
    g.lineWidth = 3;
    g.strokeStyle = "#0a111ecc";
    g.fillStyle = "#edf3fb";
    g.strokeText(text, 0, -5, 160);
    g.fillText(text, 0, -5, 160);
    g.restore();
  }

  /** Draws an arrow at the screen's edge towards a point, if that is out of sight. */
  arrow(to: Point, color: string): void {
    if (this.sees(to)) return;
    const [dx, dy] = [to.x - this.x, to.y - this.y];
    const share = Math.min((this.#width / 2 - 6) / Math.abs(dx), (this.#height / 2 - 6) / Math.abs(dy)) / this.scale;
    const g = this.#context!;
    g.save();
    g.translate(this.x + dx * share, this.y + dy * share);
    g.rotate(Math.atan2(dy, dx));
    g.scale(1 / this.scale, 1 / this.scale);
    g.fillStyle = color;
    g.fill((this.#arrow ??= new Path2D("M0 0l-15 8 4-8-4-8z")));
    g.restore();
  }

  /** Starts a ring that spreads to `radius` and fades. `begin` draws it. */
  ripple({ x, y }: Point, radius: number, color: string): void {
    if (this.#ripples.push({ x, y, radius, color, start: performance.now() }) > MAX_RIPPLES) this.#ripples.shift();
  }

  /** Along one axis, keeps the stage within the world, and centres a world that fits. It starts `from` the screen's centre. */
  #confine(at: number, size: number | undefined, from: number, length: number): number {
    if (size === undefined) return at;
    const [least, most] = [-from / this.scale, size - (from + length) / this.scale];
    return least >= most ? (least + most) / 2 : Math.min(Math.max(at, least), most);
  }

  #drawFloor(g: CanvasRenderingContext2D, width: number, height: number): void {
    g.fillStyle = "#111d31";
    g.fillRect(0, 0, width, height);
    // Lines stay 64 units apart as the camera zooms, until that would crowd them.
    const cell = 64 * 2 ** Math.max(0, Math.ceil(Math.log2(16 / (64 * this.scale))));
    const [halfX, halfY] = [this.#width / 2 / this.scale, this.#height / 2 / this.scale];
    const [left, right] = [Math.max(0, this.x - halfX), Math.min(width, this.x + halfX)];
    const [top, bottom] = [Math.max(0, this.y - halfY), Math.min(height, this.y + halfY)];
    const thin = 1 / this.scale;
    g.fillStyle = "#1b2a43";
    for (let x = Math.ceil(left / cell) * cell; x < right; x += cell) g.fillRect(x, top, thin, bottom - top);
    for (let y = Math.ceil(top / cell) * cell; y < bottom; y += cell) g.fillRect(left, y, right - left, thin);
    g.strokeStyle = "#2f6f78";
    g.lineWidth = 2 * thin;
    g.strokeRect(0, 0, width, height);
  }

  #drawRipples(g: CanvasRenderingContext2D, now: number): void {
    while (this.#ripples.length > 0 && now - this.#ripples[0].start >= RIPPLE_MS) this.#ripples.shift();
    for (const { x, y, radius, color, start } of this.#ripples) {
      const left = 1 - Math.max(0, now - start) / RIPPLE_MS;
      g.globalAlpha = left;
      g.strokeStyle = color;
      g.lineWidth = (radius / 10) * left;
      g.beginPath();
      g.arc(x, y, radius * (1 - left ** 3), 0, TURN);
      g.stroke();
    }
    g.globalAlpha = 1;
  }
}
