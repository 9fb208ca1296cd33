import type { Serpent } from "./types.gen";

/** The fastest that a head is drawn, in units a second: just under 3 a frame at 60 fps. */
const TOP_SPEED = 177;
/** A head that is further than this from where it should be drawn has jumped. */
const JUMP = 40;
/** The number of vertices over which a head that is held back rejoins its path. */
const NECK = 32;
/** A stretch shorter than this is all rounding, and may point anywhere. */
const SHORTEST = 1;

/** The vertices at which a body is drawn, from the head back: a third of its girth apart, and the last at its length. */
export class Spine {
  count = 0;
  /** x, y pairs. */
  points = new Float64Array(0);
  /** The first of them, which stays when the body has burst. */
  readonly head = { x: Infinity, y: Infinity };

  /** The trail's own vertices stay where they were laid. These travel with the head, so the skin does too. */
  follow(s: Readonly<Serpent>, dt: number): void {
    // A player whose input came late takes two steps in one tick. The head takes its time, and the neck gives.
    const { head } = this;
    const away = Math.hypot(head.x - s.x, head.y - s.y);
    const held = away > TOP_SPEED * dt && away < JUMP ? 1 - (TOP_SPEED * dt) / away : 0;
    const [dx, dy] = held ? [(head.x - s.x) * held, (head.y - s.y) * held] : [0, 0];
    head.x = s.x + dx;
    head.y = s.y + dy;
    if (s.state === "burst") return;
    this.#walk(s);
    for (let i = 0; held && i < Math.min(NECK, this.count); i++) {
      this.points[2 * i] += dx * (1 - i / NECK);
      this.points[2 * i + 1] += dy * (1 - i / NECK);
    }
  }

  #walk({ x, y, body, girth, length }: Readonly<Serpent>): void {
    const apart = girth / 3;
    const room = 2 * (Math.ceil(length / apart) + 2);
    if (this.points.length < room) this.points = new Float64Array(2 * room);
    this.count = 0;
    for (let i = body.length - 1, walked = 0; i >= 0; i--) {
      const dx = body.points[2 * i] - x;
      const dy = body.points[2 * i + 1] - y;
      const stretch = Math.sqrt(dx * dx + dy * dy);
      if (stretch < SHORTEST) continue;
      for (;;) {
        const next = Math.min(this.count * apart, length);
        const share = (next - walked) / stretch;
        if (share > 1) break;
        this.#add(x + dx * share, y + dy * share);
        if (next === length) return;
      }
      walked += stretch;
      x += dx;
      y += dy;
    }
    // The rest of the tail is still on its way from the room.
    this.#add(x, y);
  }

  #add(x: number, y: number): void {
    this.points[2 * this.count] = x;
    this.points[2 * this.count++ + 1] = y;
  }
}
