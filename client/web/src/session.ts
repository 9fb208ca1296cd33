import type { Platform } from "./api";
import { request } from "./http";
import { SESSION_KEY } from "./platform";

/** The least life, in seconds, that a stored session must have left to be used for a new join. */
const MIN_LIFE = 600;

interface Stored {
  token: string;
  /** The name that was asked for, which the gateway may have cleaned up. */
  name: string | undefined;
  expires: number;
}

/**
 * Returns the token of this tab's guest session, unless it is about to expire or
 * has another name. The gateway knows the session's seat, so the token is all
 * that a reload needs: joining again returns to the seat, or takes a new one.
 */
export function storedToken(platform: Platform, name: string | undefined): string | undefined {
  try {
    const stored = JSON.parse(platform.storage?.getItem(SESSION_KEY) ?? "{}") as Stored;
    const fits = stored.expires > Date.now() / 1000 + MIN_LIFE && (!name || name === stored.name);
    return fits ? stored.token : undefined;
  } catch {
    return undefined;
  }
}

/** Makes a guest session, keeps it for this tab and returns its token. */
export async function newToken(platform: Platform, gateway: string, name: string | undefined): Promise<string> {
  const url = `${gateway}/v1/sessions`;
  const { token, expires_at } = await request<{ token: string; expires_at: number }>(platform, url, {
    method: "POST",
    body: JSON.stringify({ name }),
  });
  try {
    platform.storage?.setItem(SESSION_KEY, JSON.stringify({ token, name, expires: expires_at } satisfies Stored));
  } catch {
    // Full storage costs only the seat after a reload.
  }
  return token;
}
