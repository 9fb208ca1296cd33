import { type GameInfo, type GatewayOptions, type Platform, type RoomInfo, RoomtideError } from "./api";
import { gatewaysOf, platformOf } from "./platform";

const TIMEOUT = 5000;

/** A refusal, as a gateway words it. */
export interface Refusal {
  code: string;
  message: string;
  retry: boolean;
  result?: unknown;
}

/** Makes one request, a POST if it has a body. It rejects with a RoomtideError, or with the signal's reason. */
export async function request<T>(platform: Platform, url: string, signal?: AbortSignal, body?: object): Promise<T> {
  const abort = new AbortController();
  const stop = () => abort.abort();
  const cancel = platform.after(TIMEOUT, stop);
  signal?.addEventListener("abort", stop, { signal: abort.signal });
  let answer: (T & { error?: Refusal }) | undefined;
  try {
    signal?.throwIfAborted();
    const response = await platform.fetch(url, {
      signal: abort.signal,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    answer = await response.json();
    if (response.ok && answer) return answer;
  } catch {
    signal?.throwIfAborted();
  } finally {
    cancel();
    stop();
  }
  const refusal = answer?.error;
  throw refusal?.code
    ? new RoomtideError(refusal.code, refusal.message, refusal.retry)
    : new RoomtideError("network", `no gateway answered at ${url}`, true);
}

type ListOptions = GatewayOptions & { signal?: AbortSignal | undefined };

/** Asks each gateway in turn, until one answers or refuses for good. */
async function get<T>(options: ListOptions, path: string): Promise<T> {
  let failure: unknown;
  for (const gateway of gatewaysOf(options)) {
    try {
      return await request<T>(platformOf(options), gateway + path, options.signal);
    } catch (error) {
      failure = error;
      if (!(error instanceof RoomtideError && error.retry)) break;
    }
  }
  throw failure;
}

/** Lists the games that the fleet hosts. */
export async function listGames(options: ListOptions = {}): Promise<GameInfo[]> {
  type Listed = Omit<GameInfo, "tickRate" | "options"> & Partial<GameInfo> & { tick_rate: number };
  const { games } = await get<{ games: Listed[] | null }>(options, "/v1/games");
  return (games ?? []).map(({ tick_rate, ...game }) => ({ options: [], ...game, tickRate: tick_rate }));
}

/** Lists live rooms, oldest first. Pass `next` as `cursor` for the page after. */
export async function listRooms(
  options: ListOptions & { game?: string | undefined; limit?: number | undefined; cursor?: string | undefined } = {},
): Promise<{ rooms: RoomInfo[]; next: string | undefined }> {
  const query = new URLSearchParams();
  for (const key of ["game", "limit", "cursor"] as const) {
    if (options[key]) query.set(key, String(options[key]));
  }
  const page = await get<{ rooms: RoomInfo[] | null; next?: string }>(options, `/v1/rooms?${query}`);
  return { rooms: page.rooms ?? [], next: page.next || undefined };
}
