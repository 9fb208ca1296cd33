import { recall, remember } from "./preferences";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 5000;
const TIMEOUT_MS = 5000;
/** Loads that may bring the wrong build before the page stops trying by itself. */
const MAX_WRONG_LOADS = 2;

/** `waiting` for a gateway with the room's build, or `stuck` because reloading has not brought it. */
export type UpdateState = "current" | "waiting" | "stuck";

/**
 * Reloads a page whose room runs another build, once a gateway serves that build.
 *
 * Behind a balancer, the gateway that answers the reload need not be the one
 * that was asked. So the reload names the build, and any other gateway answers
 * 204, which leaves this page running. Should a cache deliver the wrong page all
 * the same, a count in the tab's storage stops the loop.
 */
export class Updater {
  state: UpdateState = "current";
  #wanted: string | undefined;
  #timer = 0;

  constructor(
    private readonly game: string,
    private readonly own: string,
    private readonly onChange: () => void,
  ) {
    const url = new URL(location.href);
    const asked = url.searchParams.get("build");
    if (asked === null) return;
    remember("sessionStorage", "wrong-loads", asked === own ? "" : `${asked} ${wrongLoads(asked) + 1}`);
    url.searchParams.delete("build");
    history.replaceState(null, "", url);
  }

  /** Takes the build of each welcome, or undefined once the room has closed. */
  want(build: string | undefined): void {
    const wanted = build && build !== this.own ? build : undefined;
    if (wanted === this.#wanted) return;
    this.#wanted = wanted;
    clearTimeout(this.#timer);
    this.state = !wanted ? "current" : wrongLoads(wanted) >= MAX_WRONG_LOADS ? "stuck" : "waiting";
    this.onChange();
    if (wanted && this.state === "waiting") void this.#ask(wanted, FIRST_WAIT_MS);
  }

  async #ask(wanted: string, wait: number): Promise<void> {
    const served = await fetch(`/v1/builds/${this.game}`, {
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
      .then((response) => response.json() as Promise<{ build?: string }>)
      .catch(() => undefined);
    if (wanted !== this.#wanted) return;
    const reload = served?.build === wanted;
    if (reload) {
      const url = new URL(location.href);
      url.searchParams.set("build", wanted);
      location.replace(url);
    }
    // A second navigation would cancel one that is only slow, so a reload gets at least twice the usual wait.
    const pause = wait * ((reload ? 2 : 0.5) + Math.random());
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#ask(wanted, Math.min(wait * 1.5, LONGEST_WAIT_MS)), pause);
  }
}

function wrongLoads(build: string): number {
  const [counted, count] = recall("sessionStorage", "wrong-loads").split(" ");
  return counted === build ? Number(count) : 0;
}
