import type { GameInfo, RoomInfo, RoomOptions } from "../api";
import { call, type CallOptions } from "./gateways";

/** Lists the games that the fleet hosts. */
export async function listGames(options: CallOptions = {}): Promise<GameInfo[]> {
  const { games } = await call<{ games: (Omit<GameInfo, "options"> & Partial<GameInfo>)[] | null }>(
    options,
    "/v1/games",
  );
  return (games ?? []).map((game) => ({ options: [], ...game }));
}

/** Lists the region labels of the fleet's workers. */
export async function listRegions(options: CallOptions = {}): Promise<string[]> {
  return (await call<{ regions?: string[] }>(options, "/v1/games")).regions ?? [];
}

/** Narrows a list of rooms. */
export interface RoomFilter {
  game?: string | undefined;
  region?: string | undefined;
  /** Values that a room must have. */
  options?: RoomOptions | undefined;
  /** The same for the fields of its listing. */
  listing?: Readonly<Record<string, string | number | boolean>> | undefined;
  /** Lists the sleeping rooms that have a listing, in place of live ones. */
  asleep?: boolean | undefined;
  /** Keeps the rooms in which anyone can take a seat now. */
  open?: boolean | undefined;
  limit?: number | undefined;
  cursor?: string | undefined;
}

/** Lists live rooms, oldest first. Pass `next` as `cursor` for the page after, even if this one is short. */
export async function listRooms(
  options: CallOptions & RoomFilter = {},
): Promise<{ rooms: RoomInfo[]; next: string | undefined }> {
  const query = new URLSearchParams();
  for (const key of ["game", "region", "open", "asleep", "limit", "cursor"] as const) {
    if (options[key]) query.set(key, String(options[key]));
  }
  for (const key of ["options", "listing"] as const) {
    for (const [name, value] of Object.entries(options[key] ?? {})) query.set(`${key}[${name}]`, String(value));
  }
  const page = await call<{ rooms: RoomInfo[] | null; next?: string }>(options, `/v1/rooms?${query}`);
  const rooms = (page.rooms ?? []).map((room): RoomInfo =>
    (room.access as string) === "direct" ? { ...room, access: "public", direct: true } : room,
  );
  return { rooms, next: page.next || undefined };
}
