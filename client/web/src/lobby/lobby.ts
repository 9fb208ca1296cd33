import { type GatewayOptions, type JoinOptions, RoomtideError, type WithSession } from "../api";
import { bindMembers } from "../bind";
import { platformOf } from "../platform";
import { type Session, sessionOf, subjectOf } from "../session";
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
  readonly #options: GatewayOptions;
  readonly #session: Session;

  constructor(options: WithSession<LobbyOptions>);
  constructor(options?: LobbyOptions);
  constructor(options: WithSession<LobbyOptions> = {}) {
    bindMembers(this, Lobby);
    this.#options = options;
    this.#session = sessionOf(platformOf(options), options);
  }

  /** The session's token. A guest session is made when one is first needed. */
  token(): Promise<string> {
    return this.#renew();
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
    let holder = ""; // the token with which the ticket was last asked for
    while (!signal?.aborted) {
      try {
        // The request that queues is not cut short, or there would be no ticket to cancel.
        ticket = await (ticket?.state === "waiting"
          ? this.#call<Ticket>("GET", `/v1/tickets/${ticket.id}?wait`, undefined, signal)
          : this.#call<Ticket>("POST", "/v1/tickets", { game, options, region, fresh }));
        holder = this.#session.token!;
      } catch (error) {
        // Nobody would come to the match of a ticket whose session is over. An expired token can still cancel it.
        const orphaned = hasCode(error, "unauthorized") || subjectOf(holder) !== subjectOf(this.#session.token ?? "");
        if (ticket && orphaned) await this.#send(holder, "DELETE", `/v1/tickets/${ticket.id}`).catch(() => undefined);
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

  #renew(refused?: string): Promise<string> {
    return this.#session.renew((ask) => onAny(this.#options, ask), refused);
  }

  async #call<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
    const token = await this.token();
    try {
      return await this.#send(token, method, path, body, signal);
    } catch (error) {
      if (this.#session.kind === "fixed" || !hasCode(error, "unauthorized")) throw error;
      return this.#send(await this.#renew(token), method, path, body, signal);
    }
  }

  #send<T>(token: string, method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
    return call<T>({ ...this.#options, signal }, path, {
      method,
      headers: { Authorization: `Bearer ${token}` },
      keepalive: method === "DELETE",
      body: body && JSON.stringify(body),
    });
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
