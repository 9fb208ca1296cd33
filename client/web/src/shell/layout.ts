import { element } from "./dom";

/** Places in the HUD for a game's own elements, where nothing else covers them. Each is a column. */
export interface Areas {
  /** The bottom corners, under the touch controls. Keep each within 144 by 80 CSS pixels, to fit a phone. */
  readonly left: HTMLElement;
  readonly right: HTMLElement;
  /** For a table or a panel. It shrinks to the room that there is, so let its content scroll. */
  readonly middle: HTMLElement;
}

type Part =
  | "toolbar"
  | "room"
  | "graph"
  | "feed"
  | "stick"
  | "clock"
  | "status"
  | "question"
  | "allScores"
  | "banner"
  | "lock"
  | "hint"
  | "badge"
  | "scores"
  | "pad";

const stack = (name: string, ...children: HTMLElement[]) => element("div", `rt-stack rt-${name}`, ...children);

/** The HUD's tree. layout.css places it for each shape of screen. */
export class Layout {
  readonly areas: Areas = {
    left: stack("area rt-area-left"),
    right: stack("area rt-area-right"),
    middle: stack("area rt-area-middle"),
  };
  /** Only what passes, such as a banner or the hint, is shown here. */
  readonly stage = stack("stage");

  /** Returns the root. */
  arrange(parts: Record<Part, HTMLElement>): HTMLElement {
    const { left, right, middle } = this.areas;
    this.stage.append(
      stack("middle", parts.status, parts.question, parts.allScores, middle, parts.banner),
      parts.lock,
      parts.hint,
    );
    return element(
      "div",
      "rt-hud",
      stack("left", parts.toolbar, stack("notes", parts.room, parts.graph, parts.feed), parts.stick, left),
      stack("centre", parts.clock, this.stage, parts.badge),
      stack("right", stack("leaders", parts.scores), parts.pad, right),
    );
  }
}
