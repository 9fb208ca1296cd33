import type { Camera } from "roomtide/shell";
import { bites, pelletRadius } from "./size";
import { GLOW, skinOf } from "./skin";
import type { Pellet, Serpent, World } from "./types.gen";

const SWALLOW_MS = 170;
/** How long a bitten pellet stays hidden, if the room never confirms the bite. */
const DOUBT_MS = 1500;
/** How far from a head, beyond its girth, a pellet may vanish and count as eaten: heads are drawn a little late. */
const GRASP = 34;

/** A pellet as it is drawn. */
interface Morsel {
  x: number;
  y: number;
  radius: number;
  value: number;
  skin: number;
  /** When it was last in the world. */
  seen: number;
  eaten?: { by: Serpent; at: number };
}

/** Draws the food, and shows it being swallowed as soon as a head touches it, without waiting for the room. */
export class Food {
  readonly #morsels = new Map<number, Morsel>();

  constructor(
    private readonly camera: Camera,
    private readonly onEaten: (by: Serpent, value: number) => void,
  ) {}

  draw(g: CanvasRenderingContext2D, world: World, me: Serpent | undefined, now: number, dt: number): void {
    const grow = 1 - Math.exp(-10 * dt);
    for (const pellet of world.pellets) {
      const morsel = this.#track(pellet, now);
      morsel.radius += (pelletRadius(pellet.value) - morsel.radius) * grow;
      if (morsel.eaten && now - morsel.eaten.at > DOUBT_MS) morsel.eaten = undefined;
      if (me && !morsel.eaten && bites(me, pellet)) this.#feed(morsel, me, now);
    }

    g.globalCompositeOperation = "lighter";
    for (const [id, morsel] of this.#morsels) {
      const gone = morsel.seen !== now;
      if (gone && !morsel.eaten) {
        const near = (s: Serpent) => Math.hypot(s.x - morsel.x, s.y - morsel.y) < s.girth + GRASP;
        const by = world.serpents.find((s) => s.state !== "burst" && near(s));
        if (by) this.#feed(morsel, by, now);
        else morsel.radius -= (morsel.radius + 1) * grow;
      }
      const swallowed = morsel.eaten ? Math.min((now - morsel.eaten.at) / SWALLOW_MS, 1) : 0;
      if (gone && (swallowed === 1 || morsel.radius <= 0)) this.#morsels.delete(id);
      else if (swallowed < 1) this.#paint(g, morsel, swallowed, 0.82 + 0.18 * Math.sin(now / 330 + id * 2.4));
    }
    g.globalCompositeOperation = "source-over";
    g.globalAlpha = 1;
  }

  #track({ id, x, y, value, skin }: Pellet, now: number): Morsel {
    let morsel = this.#morsels.get(id);
    if (!morsel) this.#morsels.set(id, (morsel = { x, y, value, skin, radius: 0, seen: now }));
    morsel.x = x;
    morsel.y = y;
    morsel.value = value;
    morsel.skin = skin;
    morsel.seen = now;
    return morsel;
  }

  #feed(morsel: Morsel, by: Serpent, now: number): void {
    morsel.eaten = { by, at: now };
    this.onEaten(by, morsel.value);
  }

  #paint(g: CanvasRenderingContext2D, morsel: Morsel, swallowed: number, brightness: number): void {
    const size = morsel.radius * GLOW * (1 - 0.7 * swallowed);
    if (!this.camera.sees(morsel, size)) return;
    const to = morsel.eaten?.by ?? morsel;
    const x = morsel.x + (to.x - morsel.x) * swallowed;
    const y = morsel.y + (to.y - morsel.y) * swallowed;
    g.globalAlpha = brightness;
    g.drawImage(skinOf(morsel.skin).pellet, x - size, y - size, 2 * size, 2 * size);
  }
}
