import { element, type Page, type Phrase } from "roomtide/shell";
import type { Shooter } from "../controls";
import { css, healing, suit } from "../palette";
import { above } from "../pose";
import { scoreOf, suitOf } from "../scene";
import { sounds } from "../sounds";
import type { Body, Hit, World } from "../types.gen";
import { Results } from "./results";
import type { Visor } from "./visor";

const streaks: Record<number, string | undefined> = { 3: "Making waves", 5: "Rising tide", 8: "Tsunami" };

/** Tells the viewer how the match goes: scores, clock, kill feed, banners and their sounds. */
export class Announcer {
  /** The body that last downed the player. */
  killer = 0;
  readonly #note = element("div", "note");
  readonly #results: Results;
  #hits: Hit[] = [];
  #kills: Hit[] = [];
  #streak = 0;
  #before: { round: number; playing: boolean; clock: number; health: number } | undefined;

  constructor(
    private readonly page: Page<Shooter, string>,
    private readonly visor: Visor,
  ) {
    this.#results = new Results(page.hud.areas.middle);
    page.hud.layer.append(this.#note);
    // A hidden tab draws no frames, and should not come back to a flood of old news.
    page.room.on("hit", (hit) => (this.#hits = [...this.#hits.slice(-4), hit]));
    page.room.on("kill", (kill) => (this.#kills = [...this.#kills.slice(-4), kill]));
  }

  update(world: World, me: Body | undefined): void {
    const { hud, sound } = this.page;
    hud.clock(world.clock, world.playing ? `Round ${world.round}` : "Next round");
    const lines = world.playing ? world.scores : world.results.map((line) => ({ ...line, owner: line.player }));
    hud.scores(
      lines.map(({ body, owner, name, kills, deaths, color }) => ({
        id: body,
        owner,
        name,
        // The fraction is not shown. It settles a tie as the table of results does.
        score: kills + 0.4 / (1 + deaths),
        color: css(suit(color)),
        detail: owner ? "" : "bot",
      })),
      world.teams.map(({ number, kills }) => ({ name: `Team ${number}`, score: kills, color: css(suit(number - 1)) })),
    );
    this.#results.update(world, this.page.room.info?.player);
    for (const hit of this.#hits.splice(0)) this.#hit(world, me, hit);
    for (const kill of this.#kills.splice(0)) this.#kill(world, me, kill);

    const { round, playing, clock } = world;
    const health = me?.health ?? 0;
    const before = this.#before;
    this.#before = { round, playing, clock, health };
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
}
