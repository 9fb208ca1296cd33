import type { RoomRequest, Ticket } from "roomtide/lobby";
import { setText } from "../../../../client/web/src/shell/dom";
import { recall, remember } from "../../../../client/web/src/shell/preferences";
import type { GameCard } from "./games";
import { byId, explained, lobby, say } from "./visitor";

/** The dialog that shows a ticket's wait, whether this tab queued or its party's leader did. */
export class Search {
  readonly #dialog = byId<HTMLDialogElement>("search");
  #ticket: Ticket | undefined;
  #queuedAt = 0;
  #own: AbortController | undefined;
  #timer = 0;

  constructor(private readonly cards: ReadonlyMap<string, GameCard>) {
    byId("search-cancel").addEventListener("click", () => this.#cancel());
    this.#dialog.addEventListener("cancel", () => this.#cancel());
    addEventListener("pagehide", () => (this.#own ? this.#cancel() : this.#close()));
  }

  async find(game: string, request: RoomRequest): Promise<void> {
    const { signal } = (this.#own = new AbortController());
    this.#open(game, 0, "Joining the queue…");
    try {
      this.show(
        await lobby().findMatch(game, { ...request, signal, onWait: (ticket) => signal.aborted || this.show(ticket) }),
      );
    } catch (error) {
      this.#close();
      if (!signal.aborted) throw error;
    } finally {
      this.#own = undefined;
    }
  }

  show(ticket: Ticket): void {
    const { id, game, state, players, queued = 1 } = ticket;
    if (state === "waiting") {
      const who = players > 1 ? `Your party of ${players}` : "You";
      this.#ticket = ticket;
      this.#open(
        game,
        ticket.waitedMs,
        queued > 1
          ? `${who} and ${queued - 1} more in the queue.`
          : `${who} ${players > 1 ? "is" : "are"} first in the queue.`,
      );
    } else if (state === "matched" && recall("sessionStorage", "matched") !== id) {
      // Coming back from the match must not lead into it again.
      remember("sessionStorage", "matched", id);
      location.assign(`/play/${game}?room=${ticket.room}`);
    } else if (id === this.#ticket?.id && state !== "matched") {
      this.#close();
    }
  }

  #open(game: string, waitedMs: number, text: string): void {
    this.#queuedAt = performance.now() - waitedMs;
    setText(byId("search-game"), this.cards.get(game)?.title ?? game);
    setText(byId("search-text"), text);
    this.#tick();
    if (this.#dialog.open) return;
    say("");
    this.#dialog.showModal();
    this.#timer = window.setInterval(() => this.#tick(), 250);
  }

  #tick(): void {
    const seconds = Math.floor((performance.now() - this.#queuedAt) / 1000);
    setText(byId("search-time"), `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
  }

  #cancel(): void {
    if (this.#own) this.#own.abort();
    else if (this.#ticket)
      void explained(
        lobby()
          .cancel(this.#ticket.id)
          .then((last) => this.show(last)),
      );
    this.#close();
  }

  #close(): void {
    clearInterval(this.#timer);
    this.#ticket = undefined;
    this.#dialog.close();
  }
}
