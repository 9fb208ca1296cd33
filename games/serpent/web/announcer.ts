import { element, type Page, setText, type Standing } from "roomtide/shell";
import type { Arena } from "./controls";
import { skinOf } from "./skin";
import { sounds } from "./sounds";
import type { Obituary, Serpent, World } from "./types.gen";

const figure = (n: number) => Math.round(n).toLocaleString("en");

const MOURN_MS = 3000;

/** Says how things stand: the leaderboard, the player's own figures, and who burst. */
export class Announcer {
  readonly #length = element("b");
  readonly #detail = element("span");
  readonly root = element("div", "figures", this.#length, this.#detail);
  #own = 0;
  #state: Serpent["state"] | undefined;
  #leads = false;
  #burstAt = -Infinity;

  constructor(private readonly page: Page<Arena, "boost">) {
    page.room.on("burst", (news) => this.#tell(news));
  }

  update(world: World, me: Serpent | undefined, subject: Serpent | undefined): void {
    const { page } = this;
    this.#own = me?.id ?? 0;
    const lines = new Map<number, Standing>();
    const add = (
      id: number,
      { name, score, skin }: Pick<Serpent, "name" | "score" | "skin">,
      bot: boolean,
      rank?: number,
      owner = 0,
    ) => {
      const listed = world.leaders.some((line) => line.serpent === id);
      const [color, detail] = [skinOf(skin).color, bot ? "bot" : ""];
      lines.set(id, { id, owner, name, score, color, detail, rank: listed ? undefined : rank, followable: !bot });
    };
    for (const line of world.leaders) add(line.serpent, line, line.bot);
    for (const person of world.people) add(person.serpent, person, false, person.rank);
    if (subject) {
      const rank = me?.rank ?? lines.get(subject.id)?.rank ?? world.count;
      add(subject.id, subject, !subject.owner, rank, subject.owner);
    }
    page.hud.scores([...lines.values()]);

    this.root.hidden = !subject || subject.state === "burst";
    const length = `Length ${figure(subject?.length ?? 0)}`;
    const detail = me ? `${me.rank} of ${world.count}${me.kills ? ` · ${me.kills} cut off` : ""}` : "";
    setText(this.#length, length);
    setText(this.#detail, detail);
    if (me) this.#follow(me, world);
  }

  #follow(me: Serpent, world: World): void {
    const { hud, sound } = this.page;
    if (me.state === "hatchling" && this.#state !== "hatchling") sound(...sounds.hatch);
    const leads = world.star === me.id && me.state === "alive" && world.count > 1;
    if (leads && !this.#leads) {
      hud.banner("You lead the arena", "", 2000);
      sound(...sounds.lead);
    }
    [this.#state, this.#leads] = [me.state, leads];
  }

  #tell({ victim, killer, victimName, killerName, score }: Obituary): void {
    const { hud, sound } = this.page;
    if (victim === this.#own) {
      this.#burstAt = performance.now();
      hud.banner(
        killer ? `You ran into ${killerName}` : "You hit the edge",
        `Score ${figure(score)}. Hatching again…`,
        MOURN_MS,
      );
    } else if (killer && killer === this.#own) {
      // One who burst in the same crash keeps the banner that says so.
      if (performance.now() - this.#burstAt < MOURN_MS) hud.feed("You took ", { text: victimName }, " with you");
      else hud.banner("", `You cut off ${victimName}`, 1800);
      sound(...sounds.kill);
    } else if (killer) {
      hud.feed({ text: victimName }, " ran into ", { text: killerName });
    } else {
      hud.feed({ text: victimName }, " hit the edge");
    }
  }
}
