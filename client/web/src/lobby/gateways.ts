import { type GatewayOptions, RoomtideError } from "../api";
import { request } from "../http";
import { gatewaysOf, platformOf } from "../platform";

export type CallOptions = GatewayOptions & { signal?: AbortSignal | undefined };

export const hasCode = (error: unknown, code: string) => error instanceof RoomtideError && error.code === code;
export const mayRetry = (error: unknown) => error instanceof RoomtideError && error.retry;

/** Tries each gateway in turn, until one answers or refuses for good. */
export async function onAny<T>(options: GatewayOptions, ask: (gateway: string) => Promise<T>): Promise<T> {
  let failure: unknown;
  for (const gateway of gatewaysOf(options)) {
    try {
      return await ask(gateway);
    } catch (error) {
      failure = error;
      if (!mayRetry(error)) break;
    }
  }
  throw failure;
}

/** Makes a request, and gives the answer's fields their names in camel case. */
export async function call<T>(options: CallOptions, path: string, init?: RequestInit): Promise<T> {
  return camelCase(
    await onAny(options, (gateway) => request(platformOf(options), gateway + path, init, options.signal)),
  ) as T;
}

function camelCase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(camelCase);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [
      key.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
      key === "options" || key === "listing" ? field : camelCase(field), // these keep the names that their game gave them
    ]),
  );
}
