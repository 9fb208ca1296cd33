import type { ControllerState } from "./controller";
import { element } from "./dom";

/** How long the hint stays once play has begun. */
const SHOWN_MS = 12_000;
const KEY_NAMES: Record<string, string> = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** Chromium can tell what is printed on a physical key: Z where QWERTY has W. */
type WithLayout = Navigator & { keyboard?: { getLayoutMap(): Promise<Map<string, string>> } };

function keyCap(code: string): HTMLElement {
  const cap = element("kbd", "", KEY_NAMES[code] ?? code.replace(/^(Key|Digit)|(Left|Right)$/, ""));
  if (code.startsWith("Key")) {
    (navigator as WithLayout).keyboard?.getLayoutMap().then(
      (layout) => (cap.textContent = layout.get(code)?.toUpperCase() ?? cap.textContent),
      () => undefined,
    );
  }
  return cap;
}

/** The strip that explains the goal and the controls. It has a line for a desk and one for touch; the style sheet picks. */
export class Hint {
  readonly root = element("div", "rt-hint rt-glass");
  #timer = 0;

  constructor(private readonly state: ControllerState) {
    this.root.hidden = true;
  }

  setRole(watching: boolean): void {
    const { bindings, buttons, looks } = this.state;
    const desk = element("ul", "rt-desk-only");
    const touch = element("ul", "rt-touch-only");
    const gesture = (name: string) => element("kbd", "", name);
    const add = (list: HTMLElement, label: string, ...caps: HTMLElement[]) =>
      list.append(element("li", "", ...caps, element("span", "", label)));

    const { move = "Move", point } = bindings;
    if (watching && bindings.sharedCamera) {
      for (const list of [desk, touch]) add(list, "All spectators share one view");
    } else if (watching) {
      add(desk, "Follow a player", keyCap("ArrowLeft"), keyCap("ArrowRight"));
      add(touch, "Follow a player", gesture("Tap a name"));
    } else {
      if (point) add(desk, point, gesture("Mouse"));
      if (move) add(desk, move, ...["KeyW", "KeyA", "KeyS", "KeyD"].map(keyCap));
      if (move) add(touch, move, gesture(looks ? "Left thumb" : "Drag"));
      if (looks) add(desk, "Look", gesture("Mouse"));
      if (looks) add(touch, "Look", gesture("Right thumb"));
    }
    for (const [, { label, keys = [], mouse, touch: onScreen, spectators }] of buttons) {
      if (watching && !spectators) continue;
      const caps = [
        ...(mouse ? [gesture(mouse === "left" ? "Click" : "Right click")] : []),
        ...keys.slice(0, 1).map(keyCap),
      ];
      if (caps.length > 0) add(desk, label, ...caps);
      if (mouse === "left" && !onScreen && !looks) add(touch, label, gesture("Tap"));
    }
    if (looks && !watching) add(desk, "Free the mouse", gesture("Esc"));
    const goal = bindings.goal && !watching ? [element("p", "rt-goal", bindings.goal)] : [];
    this.root.replaceChildren(...goal, ...(desk.childElementCount + touch.childElementCount > 0 ? [desk, touch] : []));
  }

  showBriefly(): void {
    clearTimeout(this.#timer);
    this.root.hidden = false;
    this.#timer = window.setTimeout(() => (this.root.hidden = true), SHOWN_MS);
  }

  toggle(): void {
    clearTimeout(this.#timer);
    this.root.hidden = !this.root.hidden;
  }
}
