import { element, setText } from "./dom";
import type { Areas } from "./layout";
import type { Scoreboard, Standing, TeamStanding } from "./scoreboard";

/** Part of a line of the feed. Give a name its own phrase, so that its script's direction stays its own. */
export type Phrase = string | { readonly text: string; readonly color?: string };

/** What is shown over the canvas. Strings are always text, never markup. All but `feed` may be called every frame. */
export interface Hud {
  /** Covers the window, under the shell's parts, for the game's own elements. Clicks pass through all but its controls. */
  readonly layer: HTMLElement;
  /** Places for the game's own panels, which neither cover the shell's parts nor are covered by them. */
  readonly areas: Areas;
  /** Shows the leaders, highest score first, and all on request. Spectators choose whom to follow among these. */
  scores(standings: readonly Standing[], teams?: readonly TeamStanding[]): void;
  /** Shows the time left, or hides the clock. */
  clock(seconds: number | undefined, label?: string): void;
  /** Adds a line to the feed, for a few seconds. */
  feed(...phrases: Phrase[]): void;
  /** Shows large text, for `ms` or else until the next call. Empty strings hide it. */
  banner(title: string, detail?: string, ms?: number): void;
}

const FEED_LINES = 5;
const FEED_MS = 6000;
const LAST_SECONDS = 10;

export class Overlay implements Hud {
  readonly layer = element("div", "rt-layer");
  readonly #time = element("b");
  readonly #label = element("span");
  readonly #title = element("bdi", "rt-title");
  readonly #detail = element("bdi");
  readonly clockRoot = element("div", "rt-clock rt-glass", this.#time, this.#label);
  readonly feedRoot = element("div", "rt-feed");
  readonly bannerRoot = element("div", "rt-banner", this.#title, this.#detail);
  #bannerTimer = 0;

  constructor(
    private readonly scoreboard: Scoreboard,
    readonly areas: Areas,
  ) {
    this.clockRoot.role = "timer";
    this.clockRoot.hidden = this.bannerRoot.hidden = true;
  }

  // These are arrows so that a game may take them off the object.
  readonly scores = (standings: readonly Standing[], teams: readonly TeamStanding[] = []): void => {
    this.scoreboard.teams = teams;
    this.scoreboard.standings = standings;
  };

  readonly clock = (seconds: number | undefined, label = ""): void => {
    this.clockRoot.toggleAttribute("hidden", seconds === undefined);
    const whole = Math.max(0, Math.ceil(seconds ?? 0));
    setText(this.#time, `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`);
    setText(this.#label, label);
    this.clockRoot.classList.toggle("rt-urgent", whole <= LAST_SECONDS);
  };

  readonly feed = (...phrases: Phrase[]): void => {
    const line = element("p", "rt-glass");
    for (const phrase of phrases) {
      if (typeof phrase === "string") line.append(phrase);
      else line.appendChild(element("bdi", "rt-name", phrase.text)).style.color = phrase.color ?? "";
    }
    this.feedRoot.prepend(line);
    if (this.feedRoot.childElementCount > FEED_LINES) this.feedRoot.lastChild!.remove();
    setTimeout(() => line.remove(), FEED_MS);
  };

  readonly banner = (title: string, detail = "", ms?: number): void => {
    clearTimeout(this.#bannerTimer);
    this.bannerRoot.toggleAttribute("hidden", title === "" && detail === "");
    setText(this.#title, title);
    setText(this.#detail, detail);
    if (ms !== undefined) this.#bannerTimer = window.setTimeout(() => this.banner(""), ms);
  };
}
