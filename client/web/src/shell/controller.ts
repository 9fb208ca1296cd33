export interface Point {
  x: number;
  y: number;
}

/** One of a game's actions, and what triggers it. */
export interface Button {
  /** What it does, in a word or two, for the controls hint and the touch button. */
  label: string;
  /** Physical keys, as in `KeyboardEvent.code`: "KeyE", "Space", "Tab". */
  keys?: readonly string[];
  /** A mouse button. A tap counts as `left` unless `touch` is set. */
  mouse?: "left" | "right";
  /** Gives it a button on touch screens. The first is the largest. */
  touch?: boolean;
  /** Spectators have it too. */
  spectators?: boolean;
}

/** A game's controls. The hint and the touch controls are made from them. */
export interface Bindings<B extends string = string> {
  /** What the game is about, in a sentence, for the hint. */
  goal?: string;
  /** What WASD, the arrow keys and the touch stick do: "Move" by default. */
  move?: string | false;
  /** What pointing with the mouse does, if the hint should say. */
  point?: string;
  buttons?: Record<B, Button>;
  /** Spectators cannot choose whom to follow, because the room sends them one part of the world. */
  sharedCamera?: boolean;
}

/** The keyboard, mouse and touch screen as one. Everything is released when the page loses the focus. */
export interface Controller<B extends string = string> {
  /** The direction of travel, of length 0 to 1. Up, or forward, is y = -1. */
  readonly move: Readonly<Point>;
  /** The mouse or the last tap, in CSS pixels. A game may move it, as when it opens a map. */
  readonly pointer: Point;
  /** What the player last steered with. */
  readonly source: "keys" | "mouse" | "touch";
  /**
   * While true, as for a map, the mouse and the look pad move `pointer` instead
   * of calling `look`. Pointer lock is kept, so the game draws the cursor.
   */
  pointing: boolean;
  /** Whether a button is down. Within `input` a press since the last input counts too, however brief it was. */
  held(button: B): boolean;
  /** Within `input`: whether a button went down since the last input. */
  pressed(button: B): boolean;
  /** Listens for a button going down. Returns the way to stop. */
  onPress(button: B, listener: () => void): () => void;
}

/** The name of the source for a tap. Others are key codes, `mouse:left`, `mouse:right` and `touch:NAME`. */
export const TAP = "tap";

const UP = ["KeyW", "ArrowUp"];
const DOWN = ["KeyS", "ArrowDown"];
/** Radians a second. */
const KEY_TURN = 2.6;

/** The state behind a Controller. It knows nothing of the DOM: devices report to it. */
export class ControllerState<B extends string = string> implements Controller<B> {
  readonly pointer = { x: 0, y: 0 };
  readonly stick = { x: 0, y: 0 };
  /** Radians turned right and down, which the next frame takes. */
  readonly turned = { x: 0, y: 0 };
  source: Controller["source"] = "mouse";
  pointing = false;

  readonly #move = { x: 0, y: 0 };
  readonly #left = ["KeyA"];
  readonly #right = ["KeyD"];
  readonly #moveKeys: string[] = [];
  readonly #sources = new Map<B, string[]>();
  readonly #down = new Set<string>();
  readonly #fresh = new Set<B>();
  readonly #listeners = new Set<{ button: B; listener: () => void }>();
  #sampling = false;

  /** With `looks`, the left and right arrows turn instead of moving. */
  constructor(
    readonly bindings: Bindings<B>,
    readonly looks: boolean,
  ) {
    if (!looks) {
      this.#left.push("ArrowLeft");
      this.#right.push("ArrowRight");
    }
    if (bindings.move !== false) this.#moveKeys = [...UP, ...DOWN, "KeyA", "KeyD", "ArrowLeft", "ArrowRight"];
    for (const [name, { keys = [], mouse, touch }] of this.buttons) {
      const tap = mouse === "left" && !touch && !looks;
      this.#sources.set(name, [...keys, `touch:${name}`, ...(mouse ? [`mouse:${mouse}`] : []), ...(tap ? [TAP] : [])]);
    }
  }

  get buttons(): [B, Button][] {
    return Object.entries(this.bindings.buttons ?? {}) as [B, Button][];
  }

  get move(): Point {
    const x = this.stick.x + this.#any(this.#right) - this.#any(this.#left);
    const y = this.stick.y + this.#any(DOWN) - this.#any(UP);
    const length = Math.max(1, Math.hypot(x, y));
    this.#move.x = x / length;
    this.#move.y = y / length;
    return this.#move;
  }

  held(button: B): boolean {
    return this.#any(this.#sources.get(button) ?? []) > 0 || this.pressed(button);
  }

  pressed(button: B): boolean {
    return this.#sampling && this.#fresh.has(button);
  }

  onPress(button: B, listener: () => void): () => void {
    const entry = { button, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  /** Whether the game has a use for a source. */
  uses(source: string): boolean {
    return this.#moveKeys.includes(source) || [...this.#sources.values()].some((all) => all.includes(source));
  }

  press(source: string): void {
    if (this.#down.has(source) || !this.uses(source)) return;
    const newly = [...this.#sources].filter(([, all]) => all.includes(source) && !this.#any(all));
    this.#down.add(source);
    if (this.#moveKeys.includes(source)) this.source = "keys";
    for (const [name] of newly) {
      this.#fresh.add(name);
      for (const { button, listener } of this.#listeners) if (button === name) listener();
    }
  }

  release(source: string): void {
    this.#down.delete(source);
  }

  releaseAll(): void {
    this.#down.clear();
    this.forgetPresses();
    this.stick.x = this.stick.y = this.turned.x = this.turned.y = 0;
  }

  /** Drops presses that no input has taken, so that they do not fire late. */
  forgetPresses(): void {
    this.#fresh.clear();
  }

  /** Runs `read` as one input, which uses up the presses since the one before. */
  sample<T>(read: () => T): T {
    this.#sampling = true;
    try {
      return read();
    } finally {
      this.#sampling = false;
      this.forgetPresses();
    }
  }

  /** Hands the turn of a frame `dt` seconds long to `look`, if there was any. */
  takeTurn(dt: number, look: (right: number, down: number) => void): void {
    const right =
      this.turned.x + (Number(this.#down.has("ArrowRight")) - Number(this.#down.has("ArrowLeft"))) * KEY_TURN * dt;
    const down = this.turned.y;
    this.turned.x = this.turned.y = 0;
    if (right !== 0 || down !== 0) look(right, down);
  }

  #any(sources: string[]): number {
    return Number(sources.some((source) => this.#down.has(source)));
  }
}
