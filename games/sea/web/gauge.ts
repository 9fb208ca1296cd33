import { element, setText } from "roomtide/shell";
import { RIDING, tailwind } from "./coach";
import { length, STROKE, TOP_SPEED } from "./measures";
import type { Mote } from "./types.gen";

/** Shows a mote's speed, and what the water has to do with it. */
export class Gauge {
  readonly #speed = element("b");
  readonly #state = element("span");
  readonly #bar = element("i");
  readonly #root = element("div", "gauge rt-glass", this.#state, this.#speed, element("div", "", this.#bar));

  constructor(area: HTMLElement) {
    this.#root.hidden = true;
    area.append(this.#root);
  }

  show(mote: Mote | undefined): void {
    this.#root.hidden = !mote;
    if (!mote) return;
    const speed = length(mote.vel);
    setText(this.#speed, String(Math.round(speed)));
    setText(this.#state, (this.#root.dataset.state = stateOf(mote, speed)));
    this.#bar.style.transform = `scaleX(${Math.min(speed / TOP_SPEED, 1)})`;
  }
}

function stateOf(mote: Mote, speed: number): string {
  if (mote.stun > 0) return "Stunned";
  if (length(mote.thrust) < 0.1) return "Drifting";
  if (tailwind(mote) < -STROKE / 2) return "Upstream";
  return speed > RIDING ? "Riding" : "Paddling";
}
