/** The client's end of a socket whose other end is a test. */
export class TestSocket {
  binaryType = "blob";
  readonly #listeners: Record<string, ((event: never) => void)[]> = {};

  constructor(
    readonly url: string,
    readonly send: (data: string | Uint8Array) => void,
    readonly close: () => void,
  ) {}

  addEventListener(type: string, listener: (event: never) => void): void {
    (this.#listeners[type] ??= []).push(listener);
  }

  opened(): void {
    this.#emit("open", {});
  }

  /** Hands the client a binary message, a text, or an object as JSON. */
  deliver(message: Uint8Array | string | object): void {
    if (message instanceof Uint8Array) this.#emit("message", { data: new Uint8Array(message).buffer });
    else this.#emit("message", { data: typeof message === "string" ? message : JSON.stringify(message) });
  }

  closed(code: number): void {
    this.#emit("close", { code });
  }

  #emit(type: string, event: object): void {
    for (const listener of this.#listeners[type] ?? []) listener(event as never);
  }
}

/** Returns a class whose `new` calls `open`, to stand in for WebSocket. */
export function socketClass(open: (url: string) => TestSocket): new (url: string) => TestSocket {
  return function (url: string) {
    return open(url);
  } as never;
}
