import { type ControllerState, type Point, TAP } from "./controller";
import { element } from "./dom";
import { drag } from "./mouse";
import type { View } from "./view";

/** In CSS pixels: the stick's travel, the part of it that does nothing, and how far a tap may slide. */
const REACH = 48;
const DEAD_ZONE = 5;
const SLOP = 10;
const RADIANS_PER_PIXEL = 0.0055;
/** In a game that looks, the share of the screen's width, from the left, in which a finger is the stick. */
const STICK_SIDE = 0.45;

interface Finger {
  /** `undecided` becomes the stick if it slides, and is a tap if it lifts first. */
  role: "undecided" | "stick" | "look" | "tap";
  /** The source that it holds down. */
  holds?: string;
  origin: Point;
  last: Point;
}

/** The touch stick, which appears under the finger, the look pad and the buttons. */
export class TouchControls {
  readonly #knob = element("i");
  readonly #stick = element("div", "rt-stick", this.#knob);
  /** Where the stick lies while no finger is on it. */
  readonly rest = element("div", "rt-stick-rest rt-touch-only", this.#stick);
  readonly pad = element("div", "rt-pad rt-touch-only");
  readonly #buttons = new Map<string, HTMLElement>();
  readonly #fingers = new Map<number, Finger>();
  #moves = false;

  constructor(
    private readonly state: ControllerState,
    private readonly view: View,
  ) {
    const showTouch = (on: boolean) => document.documentElement.classList.toggle("rt-touching", on);
    showTouch(matchMedia("(pointer: coarse)").matches);
    addEventListener("pointerdown", (event) => showTouch(event.pointerType !== "mouse"), true);
    view.canvas.addEventListener("pointerdown", (event) => event.pointerType !== "mouse" && this.#down(event));
    addEventListener("pointermove", (event) => this.#move(event));
    addEventListener("pointerup", (event) => this.#up(event.pointerId, true));
    addEventListener("pointercancel", (event) => this.#up(event.pointerId, false));
  }

  setRole(watching: boolean): void {
    const { state } = this;
    this.#buttons.clear();
    this.#moves = !watching && state.bindings.move !== false;
    this.rest.hidden = !this.#moves;
    this.pad.replaceChildren();
    for (const [name, { label, touch, spectators }] of state.buttons) {
      if (!touch || (watching && !spectators)) continue;
      const button = this.pad.appendChild(element("div", "rt-key", label));
      button.dataset.button = name;
      button.addEventListener("pointerdown", (event) => this.#down(event, `touch:${name}`));
      this.#buttons.set(`touch:${name}`, button);
    }
  }

  releaseAll(): void {
    for (const id of this.#fingers.keys()) this.#up(id, false);
  }

  #down(event: PointerEvent, holds?: string): void {
    event.preventDefault(); // No mouse events follow.
    const { state } = this;
    const at = { x: event.clientX, y: event.clientY };
    const stickFree = this.#moves && ![...this.#fingers.values()].some(({ role }) => role === "stick");
    const finger: Finger = { role: "look", holds, origin: at, last: at };
    if (!holds && state.looks) {
      if (stickFree && at.x < this.view.width * STICK_SIDE) finger.role = "stick";
    } else if (!holds) {
      finger.role = stickFree ? "undecided" : "tap";
    }
    if (finger.role === "tap") finger.holds = TAP;
    if (finger.role === "tap" || (finger.role === "look" && !holds && state.pointing)) Object.assign(state.pointer, at);
    state.source = "touch";
    this.#fingers.set(event.pointerId, finger);
    if (finger.role === "stick") this.#tilt(finger);
    if (finger.holds) this.#hold(finger.holds, true);
  }

  #move(event: PointerEvent): void {
    const finger = this.#fingers.get(event.pointerId);
    if (!finger) return;
    const { origin, last } = finger;
    const at = (finger.last = { x: event.clientX, y: event.clientY });
    if (finger.role === "undecided" && Math.hypot(at.x - origin.x, at.y - origin.y) > SLOP) {
      finger.role = [...this.#fingers.values()].some(({ role }) => role === "stick") ? "tap" : "stick";
    }
    if (finger.role === "stick") this.#tilt(finger);
    else if (finger.role === "tap") Object.assign(this.state.pointer, at);
    // A thumb on the fire button goes on aiming.
    else if (finger.role === "look" && this.state.looks)
      drag(this.state, this.view, at.x - last.x, at.y - last.y, RADIANS_PER_PIXEL);
  }

  #up(id: number, lifted: boolean): void {
    const finger = this.#fingers.get(id);
    if (!finger) return;
    this.#fingers.delete(id);
    if (finger.holds) this.#hold(finger.holds, false);
    if (finger.role === "undecided" && lifted) {
      Object.assign(this.state.pointer, finger.origin);
      this.state.press(TAP);
      this.state.release(TAP);
    } else if (finger.role === "stick") {
      this.state.stick.x = this.state.stick.y = 0;
      this.#stick.classList.remove("rt-down");
      this.#stick.style.left = this.#stick.style.top = this.#knob.style.translate = "";
    }
  }

  #hold(source: string, down: boolean): void {
    if (down) this.state.press(source);
    else this.state.release(source);
    this.#buttons.get(source)?.classList.toggle("rt-down", down);
  }

  #tilt(finger: Finger): void {
    const [dx, dy] = [finger.last.x - finger.origin.x, finger.last.y - finger.origin.y];
    const length = Math.hypot(dx, dy) || 1;
    const travel = Math.min(length, REACH);
    const [x, y] = [dx / length, dy / length];
    // The stick trails a finger that goes past its reach, so turning back is always a short move.
    if (length > REACH) finger.origin = { x: finger.last.x - x * REACH, y: finger.last.y - y * REACH };
    const strength = Math.max(0, travel - DEAD_ZONE) / (REACH - DEAD_ZONE);
    this.state.stick.x = x * strength;
    this.state.stick.y = y * strength;
    this.#stick.classList.add("rt-down");
    this.#stick.style.left = `${finger.origin.x}px`;
    this.#stick.style.top = `${finger.origin.y}px`;
    this.#knob.style.translate = `${x * travel}px ${y * travel}px`;
  }
}
