/** Sums what happened over the last second. */
export class Meter {
  readonly #entries: { at: number; amount: number }[] = [];
  #sum = 0;

  add(now: number, amount: number): void {
    this.#entries.push({ at: now, amount });
    this.#sum = this.perSecond(now) + amount;
  }

  perSecond(now: number): number {
    while (this.#entries[0] && now - this.#entries[0].at >= 1000) this.#sum -= this.#entries.shift()!.amount;
    return this.#sum;
  }
}
