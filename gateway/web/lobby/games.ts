import { setText } from "../../../client/web/src/shell/dom";

type OptionField = HTMLInputElement | HTMLSelectElement;

/** A game's card. The server renders it; this adds the live count and keeps default options out of links. */
export class GameCard {
  readonly name: string;
  readonly title: string;
  readonly cover: string;
  private readonly fields: OptionField[];

  constructor(private readonly form: HTMLFormElement) {
    this.name = form.dataset.game!;
    this.title = form.querySelector("h2")!.textContent;
    this.cover = form.querySelector("img")!.src;
    this.fields = [...form.querySelectorAll<OptionField>("[data-default]")];
    form.querySelector("img")!.addEventListener("click", () => form.requestSubmit());
    // A browser cannot point at a wrong value inside a closed details element.
    form.addEventListener("invalid", () => (form.querySelector("details")!.open = true), true);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const url = new URL(form.getAttribute("action")!, location.href);
      for (const field of this.fields) {
        if (field.value !== field.dataset.default) url.searchParams.set(field.name, field.value);
      }
      location.assign(url);
    });
  }

  showPlayers(players: number): void {
    const count = this.form.querySelector<HTMLElement>(".count")!;
    count.hidden = players === 0;
    setText(count, `${players.toLocaleString("en")} playing`);
  }

  /** Names the options in which a room differs from the default. */
  describe(options: Record<string, unknown>): string[] {
    return this.fields
      .filter((field) => field.name in options && String(options[field.name]) !== field.dataset.default)
      .map((field) => `${field.previousElementSibling!.textContent}: ${String(options[field.name])}`);
  }
}
