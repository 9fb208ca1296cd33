import type { GatewayOptions, Platform } from "./api";

const inPage = typeof document !== "undefined";
const OPEN = "roomtide.open";
let claimed = false;

/** The keys of a tab's guest session and of its last seat. Each number is the version of its record. */
export const SESSION_KEY = "roomtide.session.1";
export const SEAT_KEY = "roomtide.seat.1";

/** Stands in for storage that the browser forbids. A reload is then a new player. */
const NO_STORAGE = { getItem: () => null, setItem: () => undefined };

/**
 * Returns this tab's storage. A duplicated tab starts with a copy of it, and would
 * take the original's seat. A page marks the storage while it is open, so a
 * mark that a new page finds, other than after a crash, means a copy.
 */
function tabStorage(): Platform["storage"] {
  try {
    if (!inPage) return undefined;
    const storage = sessionStorage;
    if (!claimed) {
      const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
      const restored = navigation?.type === "reload" || (document as { wasDiscarded?: boolean }).wasDiscarded;
      if (storage.getItem(OPEN) && !restored) {
        const copied = Object.keys(storage).filter((key) => key.startsWith(SESSION_KEY) || key.startsWith(SEAT_KEY));
        for (const key of copied) storage.removeItem(key);
      }
      const mark = () => storage.setItem(OPEN, "1");
      mark();
      addEventListener("pageshow", mark);
      addEventListener("pagehide", () => storage.removeItem(OPEN));
      claimed = true;
    }
    return storage;
  } catch {
    return NO_STORAGE;
  }
}

function onWake(listener: () => void): () => void {
  const stop = new AbortController();
  if (inPage) {
    addEventListener("online", listener, { signal: stop.signal });
    document.addEventListener("visibilitychange", () => document.hidden || listener(), { signal: stop.signal });
  }
  return () => stop.abort();
}

/** Fills in what `options.platform` leaves out from the browser or Node. */
export function platformOf(options: GatewayOptions): Platform {
  return {
    WebSocket: globalThis.WebSocket,
    fetch: (url, init) => fetch(url, init),
    now: () => performance.now(),
    after(ms, task) {
      const timer = setTimeout(task, ms);
      return () => clearTimeout(timer);
    },
    random: Math.random,
    storage: tabStorage(),
    onWake,
    warn: (message) => console.warn(`roomtide: ${message}`),
    ...options.platform,
  };
}

/** Returns the gateways' addresses, with no trailing slash. */
export function gatewaysOf({ url = inPage ? location.origin : [] }: GatewayOptions): string[] {
  const urls = [url].flat();
  if (!urls.length || !urls.every((one) => /^https?:\/\/./.test(one))) {
    throw new TypeError(`roomtide: url must be a gateway's http:// or https:// address, not "${urls.join()}"`);
  }
  return urls.map((one) => one.replace(/\/+$/, ""));
}
