import { element, type Page, type Phrase } from "roomtide/shell";
import type { Shooter } from "../controls";
import { css, healing, suit } from "../palette";
import { above } from "../pose";
import { scoreOf, suitOf } from "../scene";
import { sounds } from "../sounds";
import type { Body, Hit, World } from "../types.gen";
import type { Visor } from "./visor";

const streaks: Record<number, string | undefined> = { 3: "Making waves", 5: "Rising tide", 8: "Tsunami" };

/** Tells the viewer how the match goes: scores, clock, kill feed, banners and their sounds. */
export class Announcer {
  /** The body that last downed the player. */
  killer = 0;
  readonly #note = element("div", "note");
  readonly #table = element("table", "results rt-glass");
  #hits: Hit[] = [];
  #kills: Hit[] = [];
  #streak = 0;
  #before: { round: number; playing: boolean; clock: number; health: number } | undefined;

  constructor(
    private readonly page: Page<Shooter, string>,
    private readonly visor: Visor,
  ) {
    this.#table.hidden = true;
    page.hud.layer.append(this.#note, this.#table);
    // A hidden tab draws no frames, and should not come back to a flood of old news.
    page.room.on("hit", (hit) => (this.#hits = [...this.#hits.slice(-4), hit]));
    page.room.on("kill", (kill) => (this.#kills = [...this.#kills.slice(-4), kill]));
  }

  update(world: World, me: Body | undefined): void {
    const { hud, sound } = this.page;
    hud.clock(world.clock, world.playing ? `Round ${world.round}` : "Next round");
    hud.scores(
      world.scores.map(({ body, owner, name, kills, deaths, color }) => ({
        id: body,
        owner,
        name,
        // The fraction is not shown. It settles a tie as the table of results does.
        score: kills + 0.4 / (1 + deaths),
        color: css(suit(color)),
        detail: owner ? "" : "bot",
      })),
    );
    for (const hit of this.#hits.splice(0)) this.#hit(world, me, hit);
    for (const kill of this.#kills.splice(0)) this.#kill(world, me, kill);

    const { round, playing, clock } = world;
    const health = me?.health ?? 0;
    const before = this.#before;
    this.#before = { round, playing, clock, health };
    if (playing !== before?.playing) this.#results(world, me);
    if (!before) return;
    if (round !== before.round) {
      this.#streak = 0;
      hud.banner(`Round ${round}`, "Most kills wins", 2000);
      sound(...sounds.roundStart);
    } else if (before.playing && !playing) {
      hud.banner("");
      sound(...sounds.roundEnd);
    } else if (before.health === 0 && health > 0) {
      hud.banner("");
      sound(...sounds.spawn);
    } else if (health > before.health) {
      this.visor.wash(healing);
      sound(...sounds.heal);
    }
    if (clock !== before.clock && clock <= (playing ? 10 : 3)) sound(...sounds.tick);
  }

  #hit(world: World, me: Body | undefined, { by, head }: Hit): void {
    if (by === me?.id) {
      this.visor.mark(head ? "head" : "body");
      this.page.sound(...(head ? sounds.headshot : sounds.hit));
      return;
    }
    const attacker = world.bodies.find((body) => body.id === by);
    if (attacker) this.visor.threaten(above(attacker));
    this.visor.wash([1, 0.1, 0.1]);
    this.page.sound(...sounds.hurt);
  }

  #kill(world: World, me: Body | undefined, { by, victim, head }: Hit): void {
    const { hud, sound } = this.page;
    const name = (body: number) => scoreOf(world, body)?.name ?? "Someone";
    const phrase = (body: number): Phrase => ({ text: name(body), color: css(suitOf(world, body), 0.4) });
    hud.feed(phrase(by), head ? " headshot " : " downed ", phrase(victim));
    if (victim === me?.id) {
      this.killer = by;
      this.#streak = 0;
      hud.banner(name(by), head ? "got you with a headshot" : "downed you", 2500);
    } else if (by === me?.id) {
      const streak = streaks[++this.#streak];
      this.visor.mark("kill");
      this.#note.replaceChildren("Downed ", element("bdi", "", name(victim)));
      if (streak) this.#note.append(element("b", "", `${streak}: ${this.#streak} in a row`));
      this.#note.animate({ opacity: [1, 1, 1, 0], scale: [1.25, 1, 1, 1] }, 1800);
      sound(...sounds.kill);
    }
  }

  /** Shows the table of a finished round: the first eight, with the player's own line among them. */
  #results(world: World, me: Body | undefined): void {
    this.#table.hidden = world.playing;
    const ranked = [...world.scores].sort((a, b) => b.kills - a.kills || a.deaths - b.deaths);
    if (world.playing || ranked.length === 0) return;
    const [first, second] = [ranked[0], ranked.at(1)];
    const drawn = first.kills === second?.kills && first.deaths === second.deaths;
    const alone = drawn ? ["A draw"] : first.body === me?.id ? ["You win!"] : [element("bdi", "", first.name), " wins"];
    const title = Number(this.page.room.info?.options.teams) > 1 ? [teamResult(world)] : alone;
    const row = (kind: "th" | "td", ...cells: (string | number)[]) =>
      element("tr", "", ...cells.map((cell) => element(kind, "", String(cell))));
    this.#table.replaceChildren(element("caption", "", ...title), row("th", "", "", "Kills", "Deaths"));
    ranked.forEach(({ body, name, kills, deaths, color }, place) => {
      if (place >= 8 && body !== me?.id) return;
      const line = this.#table.appendChild(row("td", place + 1, name, kills, deaths));
      line.style.color = css(suit(color), 0.55);
      line.classList.toggle("own", body === me?.id);
    });
  }
}

/** In a room with teams, a fighter's colour is its team's number less one. */
function teamResult({ scores }: World): string {
  const kills = new Map<number, number>();
  for (const score of scores) kills.set(score.color, (kills.get(score.color) ?? 0) + score.kills);
  const [[color, most], [, next] = [0, 0]] = [...kills].sort((a, b) => b[1] - a[1]);
  return most === next ? "A draw" : `Team ${color + 1} wins, ${most} to ${next}`;
}
