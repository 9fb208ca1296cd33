import { element } from "roomtide/shell";
import { css, suit } from "../palette";
import type { World } from "../types.gen";

/** Says who won the last round, to a player or a spectator. */
export function verdict(
  { results, teams, winningTeam, mostKills, nextKills }: World,
  player: number | undefined,
): string {
  if (teams.length > 0) return winningTeam ? `Team ${winningTeam} wins, ${mostKills} to ${nextKills}` : "A draw";
  const winners = results.filter(({ place }) => place === 1);
  if (winners.length !== 1) return "A draw";
  return winners[0].player === player ? "You win!" : `\u2068${winners[0].name}\u2069 wins`;
}

/** The table that is shown between rounds. */
export class Results {
  readonly #title = element("h2");
  readonly #table = element("table");
  readonly #scroller = element("div", "rt-glass", this.#table);
  readonly #root = element("div", "results", this.#title, this.#scroller);
  /** The one that is shown, if any. */
  #round: number | undefined;

  constructor(area: HTMLElement) {
    this.#root.hidden = true;
    area.append(this.#root);
  }

  update(world: World, player: number | undefined): void {
    const round = world.playing || world.results.length === 0 ? undefined : world.round;
    if (round === this.#round) return;
    this.#round = round;
    this.#root.hidden = round === undefined;
    const row = (kind: "th" | "td", ...cells: (string | number)[]) =>
      element("tr", "", ...cells.map((cell) => element(kind, "", String(cell))));
    this.#title.textContent = verdict(world, player);
    this.#table.replaceChildren(row("th", "", "", "Kills", "Deaths"));
    for (const result of [...world.results].sort((a, b) => a.place - b.place)) {
      const line = this.#table.appendChild(row("td", result.place, result.name, result.kills, result.deaths));
      line.style.color = css(suit(result.color), 0.55);
      line.classList.toggle("own", result.player === player);
    }
  }
}
