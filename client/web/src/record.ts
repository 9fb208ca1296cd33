import type { Platform } from "./api";

/** One JSON value in a tab's storage. Storage that is full, damaged or forbidden costs only what a reload would keep. */
export class StoredRecord<T> {
  readonly key: string;
  /** As it was when this object was made. */
  readonly value: T | undefined;
  readonly #storage: Platform["storage"];
  #text: string | undefined;

  /** Each `label` has a record of its own. */
  constructor(platform: Platform, key: string, label: string | undefined) {
    this.key = label ? `${key}.${label}` : key;
    this.#storage = platform.storage;
    this.#text = this.#read();
    this.value = attempt(() => (JSON.parse(this.#text!) as T | null) ?? undefined);
  }

  /** False once something else has changed it. */
  get current(): boolean {
    return this.#read() === this.#text;
  }

  write(value: T | null): void {
    attempt(() => this.#storage?.setItem(this.key, JSON.stringify(value)));
    this.#text = this.#read();
  }

  #read(): string | undefined {
    return attempt(() => this.#storage?.getItem(this.key) ?? undefined);
  }
}

function attempt<T>(task: () => T): T | undefined {
  try {
    return task();
  } catch {
    return undefined;
  }
}
