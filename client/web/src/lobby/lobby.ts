import { type GatewayOptions, type JoinOptions, RoomtideError } from "../api";
import { platformOf } from "../platform";
import { newToken, storedToken } from "../session";
import { call, hasCode, mayRetry, onAny } from "./gateways";
import type { CodeInfo, MatchOptions, Party, Reservation, RoomRequest, Ticket } from "./types";

/** The mean pause in ms before a wait goes on after a failure. */
const RETRY_AFTER = 1000;

/** Where the gateways are, and who asks. */
export type LobbyOptions = GatewayOptions & Pick<JoinOptions, "name" | "token">;

/**
 * One session's dealings with the matchmaker. In a page, a `join` with the same `name`
 * is the same session. In Node, pass it `await lobby.token()`. Calls reject with a `RoomtideError`.
 */
export class Lobby {
  readonly #options: LobbyOptions;
  #token: Promise<string> | undefined;

  constructor(options: LobbyOptions = {}) {
    this.#options = options;
    const token = options.token ?? storedToken(platformOf(options), options.name);
    if (token) this.#token = Promise.resolve(token);
  }

  /** The session's token. A guest session is made when one is first needed. */
  token(): Promise<string> {
    const options = this.#options;
    return (this.#token ??= onAny(options, (gateway) => newToken(platformOf(options), gateway, options.name)).catch(
      (error: unknown) => {
        this.#token = undefined;
        throw error;
      },
    ));
  }

  /** Makes a room, and holds a seat in it. */
  createRoom(game: string, room: RoomRequest & { private?: boolean | undefined } = {}): Promise<Reservation> {
    return this.#call("POST", "/v1/rooms", { ...room, game });
  }

  /** Says what a code opens. It may be written as people type it. */
  lookUp(code: string): Promise<CodeInfo> {
    // The dash keeps an empty code, or dots, from changing the path.
    return this.#call("GET", `/v1/codes/-${encodeURIComponent(code)}`);
  }

  /**
   * Queues the session, with its party if it leads one, and resolves with the matched
   * ticket. It waits through outages, and queues again if the ticket is lost. After
   * `signal` aborts it rejects, unless the match came first.
   */
  async findMatch(game: string, { options, region, fresh, onWait, signal }: MatchOptions = {}): Promise<Ticket> {
    let ticket: Ticket | undefined;
    while (!signal?.aborted) {
      try {
        // The request that queues is not cut short, or there would be no ticket to cancel.
        ticket = await (ticket?.state === "waiting"
          ? this.#call<Ticket>("GET", `/v1/tickets/${ticket.id}?wait`, undefined, signal)
          : this.#call<Ticket>("POST", "/v1/tickets", { game, options, region, fresh }));
      } catch (error) {
        if (ticket && hasCode(error, "not_found")) ticket = undefined;
        else if (mayRetry(error)) await this.#pause(signal);
        else if (!signal?.aborted) throw error;
        continue;
      }
      if (ticket.state === "matched") return ticket;
      if (ticket.state === "cancelled")
        throw new RoomtideError("cancelled", "the ticket was cancelled, or its party changed", false);
      onWait?.(ticket);
    }
    // A ticket that cannot be cancelled expires.
    const last = ticket && (await this.cancel(ticket.id).catch(() => undefined));
    if (last?.state === "matched") return last;
    throw signal.reason;
  }

  /** Takes a ticket out of its queue, for any of its players. The ticket says whether a match came first. */
  cancel(ticket: string): Promise<Ticket> {
    return this.#call("DELETE", `/v1/tickets/${encodeURIComponent(ticket)}`);
  }

  /** Returns the session's party, which it makes if there is none. */
  createParty(): Promise<Party> {
    return this.#call("POST", "/v1/party", {});
  }

  /** Joins the party with that code, and leaves any other. */
  joinParty(code: string): Promise<Party> {
    return this.#call("POST", "/v1/party", { code });
  }

  async leaveParty(): Promise<void> {
    await this.#call("DELETE", "/v1/party");
  }

  /**
   * Shows `listener` the party at once, at each change and every few seconds, which
   * keeps the session in it. It resolves when the session is in none, or `signal` aborts.
   */
  async watchParty(listener: (party: Party) => void, signal?: AbortSignal): Promise<void> {
    for (let party: Party | undefined; !signal?.aborted;) {
      try {
        party = await this.#call<Party>("GET", `/v1/party?after=${party?.version ?? 0}`, undefined, signal);
      } catch (error) {
        if (signal?.aborted || hasCode(error, "not_found")) return;
        if (!mayRetry(error)) throw error;
        await this.#pause(signal);
        continue;
      }
      listener(party);
    }
  }

  async #call<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
    const send = async () => {
      const headers = { Authorization: `Bearer ${await this.token()}` };
      return call<T>({ ...this.#options, signal }, path, {
        method,
        headers,
        keepalive: method === "DELETE",
        body: body && JSON.stringify(body),
      });
    };
    try {
      return await send();
    } catch (error) {
      // A guest's session may be from before a restart of the fleet.
      if (this.#options.token || !hasCode(error, "unauthorized")) throw error;
      this.#token = undefined;
      return send();
    }
  }

  #pause(signal: AbortSignal | undefined): Promise<void> {
    const platform = platformOf(this.#options);
    return new Promise((resolve) => {
      const cancel = platform.after(RETRY_AFTER * (0.5 + platform.random()), done);
      function done() {
        cancel();
        signal?.removeEventListener("abort", done);
        resolve();
      }
      signal?.addEventListener("abort", done);
    });
  }
}
