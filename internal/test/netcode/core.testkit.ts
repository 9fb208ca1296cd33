import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

/** A request of netcode.go. */
export type Request = { op: string } & Record<string, unknown>;

/** A text message, or a frame, for one viewer. `message` is in base64. */
export interface Output {
  viewer: number;
  text?: { welcome?: object; close?: object };
  kind?: number;
  number: number;
  message?: string;
}

export interface Reply {
  outputs?: Output[];
  tick: number;
  tickRate: number;
  inputsApplied: number;
  inputsDropped: number;
}

/** A Go program that calls netcode.Serve. It runs one room at a time. */
export class Core {
  readonly #child;
  readonly #lines: AsyncIterator<string>;
  readonly #exited: Promise<void>;
  readonly #scratch = mkdtempSync(join(tmpdir(), "netcode-"));
  #errors = "";

  /**
   * `program` is a main package, as a path from the root of the repository. With
   * ".test" after it, it is a package's test binary, whose TestMain calls
   * netcode.Serve when ROOMTIDE_NETCODE is set.
   */
  constructor(program: string) {
    const cwd = fileURLToPath(new URL("../../..", import.meta.url));
    const source = program.replace(/\.test$/, "");
    const binary = join(this.#scratch, "netcode.exe");
    execFileSync("go", [...(source === program ? ["build"] : ["test", "-c"]), "-o", binary, source], { cwd });
    this.#child = spawn(binary, { cwd: join(cwd, source), env: { ...process.env, ROOMTIDE_NETCODE: "1" } });
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    const note = (text: unknown) => void (this.#errors += String(text));
    this.#child.stderr.on("data", note);
    this.#child.stdin.on("error", note);
    this.#child.on("error", note);
    this.#exited = new Promise((resolve) => this.#child.on("close", () => resolve()));
  }

  async call(requests: Request[]): Promise<Reply> {
    this.#child.stdin.write(JSON.stringify(requests) + "\n");
    const line = await this.#lines.next();
    if (!line.done) return JSON.parse(line.value);
    await this.#exited;
    throw new Error(`the room core stopped: ${this.#errors}`);
  }

  async stop(): Promise<void> {
    this.#child.stdin.end();
    await this.#exited;
    rmSync(this.#scratch, { recursive: true });
  }
}
