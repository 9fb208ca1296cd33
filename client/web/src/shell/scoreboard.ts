import { colorOf } from "./color";
import { button, element, setText } from "./dom";

/** A line of the scoreboard. A table's row that has a name and a score is one already. */
export interface Standing {
  /** What `Page.following` gives for this line. */
  readonly id: number;
  /** The line of the viewer's own player is marked, and always shown. */
  readonly owner: number;
  readonly name: string;
  readonly score: number;
  /** `colorOf(id)` by default. */
  readonly color?: string;
  /** A note beside the score, such as "bot" or a count of deaths. */
  readonly detail?: string;
  /** The place to show, when the list leaves some players out. By default it is the place in the list. */
  readonly rank?: number;
}

const REDRAW_MS = 200;

class Line {
  readonly #rank = element("span", "rt-rank");
  readonly #swatch = element("i");
  readonly #name = element("bdi", "rt-name");
  readonly #detail = element("span", "rt-detail");
  readonly #score = element("b");
  readonly root = element("li", "", this.#rank, this.#swatch, this.#name, this.#detail, this.#score);
  id = 0;

  show(standing: Standing, rank: number, marked: boolean): void {
    this.id = standing.id;
    setText(this.#rank, String(standing.rank ?? rank));
    setText(this.#name, standing.name);
    setText(this.#detail, standing.detail ?? "");
    setText(this.#score, Math.round(standing.score).toLocaleString("en"));
    this.#swatch.style.background = standing.color ?? colorOf(standing.id);
    this.root.classList.toggle("rt-marked", marked);
  }
}

/** The leaders and the viewer's own place, and for a spectator the switch that chooses whom to follow. */
export class Scoreboard {
  readonly root = element("ol", "rt-scores rt-glass");
  readonly #followed = element("bdi", "rt-name", "Everyone");
  readonly switch = element("div", "rt-follow", this.#arrow("‹", -1), this.#followed, this.#arrow("›", 1));
  standings: readonly Standing[] | undefined;
  following: number | undefined;

  readonly #lines: Line[] = [];
  #ranked: Standing[] = [];
  #drawnAt = -Infinity;

  constructor(public watching: boolean) {
    this.root.ariaLabel = "Scores";
    this.root.hidden = this.switch.hidden = true;
  }

  /** Call once a frame. */
  update(now: number, player: number | undefined): void {
    const { standings } = this;
    if (!standings || now - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = now;
    const ranked = (this.#ranked = [...standings].sort((a, b) => b.score - a.score || a.id - b.id));
    const marked = ranked.findIndex(({ id, owner }) => (this.watching ? id === this.following : owner === player));
    const room = Math.min(innerWidth, innerHeight) < 520 ? 4 : 8;
    const places = [...ranked.keys()].slice(0, room);
    if (marked >= room) places[room - 1] = marked;

    for (const line of this.#lines.splice(places.length)) line.root.remove();
    places.forEach((place, i) => (this.#lines[i] ?? this.#addLine()).show(ranked[place], place + 1, place === marked));
    this.root.hidden = this.switch.hidden = ranked.length === 0;
    if (!this.watching) this.following = undefined;
    if (marked < 0) this.following = undefined;
    setText(this.#followed, ranked[marked]?.name ?? "Everyone");
  }

  /** Follows the next or the previous player. The order is by id, because ranks change while one clicks. */
  step(by: number): void {
    const stops = [undefined, ...this.#ranked.map(({ id }) => id).sort((a, b) => a - b)];
    this.follow(stops.at((stops.indexOf(this.following) + by) % stops.length));
  }

  follow(id: number | undefined): void {
    if (this.watching) this.following = id;
    this.#drawnAt = -Infinity;
  }

  #addLine(): Line {
    const line = new Line();
    line.root.addEventListener("click", () => this.follow(line.id === this.following ? undefined : line.id));
    this.root.append(line.root);
    this.#lines.push(line);
    return line;
  }

  #arrow(sign: string, by: number): HTMLElement {
    const arrow = button(sign, "rt-tool", () => this.step(by));
    arrow.ariaLabel = by < 0 ? "Follow the previous player" : "Follow the next player";
    return arrow;
  }
}
