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
  /** The place to show, when the list leaves some players out. By default equal scores share a place. */
  readonly rank?: number;
  /** False for a line that a spectator cannot choose to follow. */
  readonly followable?: boolean;
}

/** A team's total, which is shown above the scores. */
export interface TeamStanding {
  readonly name: string;
  readonly score: number;
  readonly color: string;
}

const REDRAW_MS = 200;

const figure = (score: number) => Math.round(score).toLocaleString("en");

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
    setText(this.#score, figure(standing.score));
    this.#swatch.style.background = standing.color ?? colorOf(standing.id);
    this.root.classList.toggle("rt-marked", marked);
    this.root.classList.toggle("rt-unfollowable", standing.followable === false);
  }
}

/** The teams' totals and some of the lines. */
class Board {
  readonly #teams = element("div", "rt-teams");
  readonly #list = element("ol", "rt-scores");
  readonly root = element("div", "rt-board rt-glass", this.#teams, this.#list);
  readonly #lines: Line[] = [];

  constructor(
    label: string,
    private readonly choose: (id: number) => void,
  ) {
    this.#list.ariaLabel = label;
    this.root.hidden = true;
  }

  /** `places` and `marked` are indexes into `ranked`. */
  show(teams: readonly TeamStanding[], ranked: readonly Standing[], places: number[], marked: number): void {
    while (this.#teams.children.length > teams.length) this.#teams.lastChild!.remove();
    teams.forEach(({ name, score, color }, i) => {
      const total = (this.#teams.children[i] ?? this.#teams.appendChild(element("b"))) as HTMLElement;
      setText(total, figure(score));
      total.title = name;
      total.style.borderColor = color;
    });
    for (const line of this.#lines.splice(places.length)) line.root.remove();
    places.forEach((place, i) => {
      const rank = 1 + ranked.findIndex(({ score }) => score === ranked[place].score);
      (this.#lines[i] ?? this.#addLine()).show(ranked[place], rank, place === marked);
    });
  }

  #addLine(): Line {
    const line = new Line();
    line.root.addEventListener("click", () => this.choose(line.id));
    this.#list.append(line.root);
    this.#lines.push(line);
    return line;
  }
}

/** The leaders and the viewer's own place, all scores on request, and for a spectator the switch that chooses whom to follow. */
export class Scoreboard {
  readonly #choose = (id: number) => this.#stops().includes(id) && this.follow(id === this.following ? undefined : id);
  readonly leaders = new Board("Scores", this.#choose);
  readonly all = new Board("All scores", this.#choose);
  readonly #followed = element("bdi", "rt-name");
  readonly switch = element("div", "rt-follow", this.#arrow("‹", -1), this.#followed, this.#arrow("›", 1));
  standings: readonly Standing[] | undefined;
  teams: readonly TeamStanding[] = [];
  following: number | undefined;

  #ranked: Standing[] = [];
  #drawnAt = -Infinity;

  constructor(
    public watching: boolean,
    private readonly commonView = "Everyone",
  ) {
    const close = Object.assign(
      button("×", "rt-tool", () => this.toggleAll()),
      { ariaLabel: "Close the scores" },
    );
    this.all.root.classList.add("rt-all-scores");
    this.all.root.prepend(element("header", "", "Scores", close));
    this.switch.hidden = true;
  }

  /** Call once a frame. */
  update(now: number, player: number | undefined): void {
    const { standings, teams } = this;
    if (!standings || now - this.#drawnAt < REDRAW_MS) return;
    this.#drawnAt = now;
    const ranked = (this.#ranked = [...standings].sort((a, b) => b.score - a.score || a.id - b.id));
    const marked = ranked.findIndex(({ id, owner }) => (this.watching ? id === this.following : owner === player));
    const room =
      (Math.min(innerWidth, innerHeight) < 520 ? 4 : innerWidth < innerHeight ? 5 : 8) - Math.sign(teams.length);
    const places = [...ranked.keys()].slice(0, room);
    if (marked >= room) places[room - 1] = marked;

    this.leaders.show(teams, ranked, places, marked);
    if (!this.all.root.hidden) this.all.show(teams, ranked, [...ranked.keys()], marked);
    this.leaders.root.hidden = this.switch.hidden = ranked.length === 0;
    if (!this.watching || marked < 0) this.following = undefined;
    setText(this.#followed, ranked[marked]?.name ?? this.commonView);
  }

  toggleAll(): void {
    this.all.root.hidden = !this.all.root.hidden || !this.standings;
    this.#drawnAt = -Infinity;
  }

  /** Follows the next or the previous player. The order is by id, because ranks change while one clicks. */
  step(by: number): void {
    const stops = [undefined, ...this.#stops().sort((a, b) => a - b)];
    this.follow(stops.at((stops.indexOf(this.following) + by) % stops.length));
  }

  follow(id: number | undefined): void {
    if (this.watching) this.following = id;
    this.#drawnAt = -Infinity;
  }

  #stops(): number[] {
    return this.#ranked.filter(({ followable }) => followable !== false).map(({ id }) => id);
  }

  #arrow(sign: string, by: number): HTMLElement {
    const arrow = button(sign, "rt-tool", () => this.step(by));
    arrow.ariaLabel = by < 0 ? "Follow the previous player" : "Follow the next player";
    return arrow;
  }
}
