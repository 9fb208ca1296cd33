import { element, type Hud, setText } from "roomtide/shell";
import type { Camera } from "../draw/camera";
import { clear } from "../level";
import { css } from "../palette";
import { above } from "../pose";
import { scoreOf, suitOf } from "../scene";
import type { Body, World } from "../types.gen";
import { angles, arc, dot, sub, type Vec3 } from "../vec";

const fullHealth = 100;
const mostTags = 16;
const tagRange = 26;

/** Whether any of a body's head, chest or knees can be seen from a point. */
export const inSight = (eye: Vec3, body: Body): boolean => [1.7, 1.1, 0.5].some((up) => clear(eye, above(body, up)));

/** What is laid over the first-person view: crosshair, health, names, and signs of hits. */
export class Visor {
  readonly #crosshair = element("div", "crosshair");
  readonly #marker = element("div", "marker");
  readonly #wash = element("div", "wash");
  readonly #threat = element("div", "threat");
  readonly #points = element("b");
  readonly #bar = element("i");
  readonly #health = element("div", "health rt-glass", this.#points, element("span", "", this.#bar));
  readonly #tags = Array.from({ length: mostTags }, () => element("div", "tag", element("bdi"), element("i")));
  #attacker: Vec3 | undefined;

  constructor(
    { layer, areas }: Hud,
    private readonly camera: Camera,
  ) {
    layer.append(this.#wash, ...this.#tags, this.#threat, this.#crosshair, this.#marker);
    areas.left.append(this.#health);
  }

  /** Confirms a hit on someone else. */
  mark(kind: "body" | "head" | "kill"): void {
    this.#marker.dataset.kind = kind;
    this.#marker.animate({ opacity: [1, 1, 0], scale: [1.5, 1, 1] }, kind === "kill" ? 600 : 280);
  }

  /** Tints the edges of the screen for a moment. */
  wash(color: Vec3): void {
    this.#wash.style.color = css(color);
    this.#wash.animate({ opacity: [0.75, 0], visibility: ["visible", "visible"] }, 450);
  }

  /** Points at where a shot came from. */
  threaten(from: Vec3): void {
    this.#attacker = from;
    this.#threat.animate({ opacity: [1, 1, 0] }, 1200);
  }

  /** A spectator has no `me`. With `everyone`, names show through walls. */
  update(world: World, me: Body | undefined, everyone: boolean, size: { width: number; height: number }): void {
    const { camera } = this;
    this.#crosshair.hidden = this.#health.hidden = !me?.health;
    if (me && this.#points.textContent !== String(me.health)) {
      this.#points.textContent = String(me.health);
      this.#bar.style.width = `${Math.min(me.health, fullHealth)}%`;
      this.#health.dataset.level = me.health > fullHealth ? "over" : me.health > 25 ? "fine" : "low";
    }
    if (this.#attacker)
      this.#threat.style.rotate = `${arc(angles(sub(this.#attacker, camera.eye)).yaw, camera.yaw)}rad`;

    const named = world.bodies
      .map((body) => ({ body, depth: dot(sub(above(body), camera.eye), camera.forward) }))
      .filter(({ body, depth }) => body !== me && body.health > 0 && depth > 1 && camera.shows(above(body), 0))
      .filter(({ body, depth }) => everyone || (depth < tagRange && clear(camera.eye, above(body))))
      .sort((a, b) => a.depth - b.depth);
    this.#tags.forEach((tag, i) => {
      const body = named.at(i)?.body;
      tag.hidden = !body;
      if (!body) return;
      const [x, y] = camera.project(above(body, 2));
      const name = scoreOf(world, body.id)?.name ?? "";
      setText(tag.firstElementChild!, name);
      tag.style.translate = `${Math.round(x * size.width)}px ${Math.round(y * size.height)}px`;
      tag.style.setProperty("--suit", css(suitOf(world, body.id), 0.2));
      tag.style.setProperty("--health", String(Math.min(body.health / fullHealth, 1)));
    });
  }
}
