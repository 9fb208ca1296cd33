import type { Page } from "roomtide/shell";
import type { Arena } from "./controls";
import type { Serpent, World } from "./types.gen";

/** Asks the room for the view around the player whom a spectator has chosen on the scoreboard. */
export class Follower {
  #asked: number | undefined;

  constructor(private readonly page: Page<Arena, "boost">) {}

  /** Call once a frame. Returns the serpent that the view is about: the chosen one, or else the star. */
  update(world: World): Serpent | undefined {
    const { room, hud } = this.page;
    const chosen = world.people.find(({ serpent }) => serpent === this.page.following)?.player;
    if (chosen !== this.#asked) {
      this.#asked = chosen;
      room.follow(chosen).catch((error: Error) => {
        if (room.status.state !== "closed") hud.feed(`Cannot follow: ${error.message}`);
        this.page.following = undefined;
      });
    }
    const followed = room.info?.following;
    return world.serpents.find((s) => (followed ? s.owner === followed : s.id === world.star));
  }
}
