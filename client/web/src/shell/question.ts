import { button, element, setText } from "./dom";

const YES_KEY = "Y";

/** A question that does not stop play. It goes when it is answered, replaced or left for long enough. */
export class Question {
  readonly #text = element("p");
  readonly #yes = button("", "rt-button rt-primary", () => this.#answer(this.#accept));
  readonly root = element(
    "div",
    "rt-question rt-glass",
    this.#text,
    element(
      "div",
      "",
      this.#yes,
      button("Stay", "rt-button", () => this.dismiss()),
    ),
  );
  #accept: (() => void) | undefined;
  #timer = 0;

  /** While it asks, it has a key among the `shortcuts`, since a locked pointer cannot click. */
  constructor(private readonly shortcuts: Map<string, () => void>) {
    this.root.hidden = true;
    this.#text.role = "alert";
  }

  ask(text: string, yes: string, accept: () => void, ms: number): void {
    this.dismiss();
    this.root.hidden = false;
    setText(this.#text, text);
    this.#yes.replaceChildren(yes, element("span", "rt-desk-only", `\u00a0(${YES_KEY})`));
    this.#accept = accept;
    this.#timer = window.setTimeout(() => this.dismiss(), ms);
    this.shortcuts.set(`Key${YES_KEY}`, () => this.#answer(accept));
  }

  dismiss(): void {
    clearTimeout(this.#timer);
    this.root.hidden = true;
    this.shortcuts.delete(`Key${YES_KEY}`);
  }

  #answer(accept: (() => void) | undefined): void {
    this.dismiss();
    accept?.();
  }
}
