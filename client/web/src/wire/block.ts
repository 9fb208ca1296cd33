import { STEP_ORDER, adapt, lowBits, unzigzag, within, wrap, type Reader } from "./bits";
import { scaleOf, type Scale } from "./quantize";
import type { Field, Fields } from "./types";
import { readWhole } from "./whole";

const FIRST_MAGNITUDE = 64;
const DELTA_ORDER = 2;
const MAGNITUDE_ORDER = 6;

interface Slot {
  readonly scale: Scale;
  /** The index of its first lane. */
  readonly at: number;
}

/**
 * Decodes the fields of a layout that have the same audience. A block's memory of one row is an
 * array: the value of every lane, then the last step of every lane, then every magnitude.
 */
export class Block {
  readonly #all: Slot[] = [];
  readonly #moving: Slot[];
  readonly #slow: Slot[];
  readonly #lanes: number = 0;

  constructor(fields: readonly Field[]) {
    for (const field of fields) {
      const scale = scaleOf(field);
      this.#all.push({ scale, at: this.#lanes });
      this.#lanes += scale.lanes;
    }
    this.#moving = this.#all.filter((slot) => slot.scale.field.coding === "moving");
    this.#slow = this.#all.filter((slot) => slot.scale.field.coding !== "moving");
  }

  get empty(): boolean {
    return this.#all.length === 0;
  }

  get moves(): boolean {
    return this.#moving.length > 0;
  }

  newMemory(): number[] {
    return new Array<number>(3 * this.#lanes).fill(0);
  }

  readEntry(reader: Reader, target: Fields, memory: number[]): void {
    for (const { scale, at } of this.#all) readWhole(reader, scale, target, memory, at);
    for (const { scale, at } of this.#moving) {
      const { bits } = scale.field;
      for (let i = at; i < at + scale.lanes; i++) {
        const warm = reader.flag();
        memory[i + this.#lanes] = warm ? unzigzag(within(reader.golomb(STEP_ORDER), (1 << bits) - 1)) : 0;
        memory[i + 2 * this.#lanes] = warm
          ? within(reader.golomb(MAGNITUDE_ORDER), Math.max(4 << bits, FIRST_MAGNITUDE))
          : FIRST_MAGNITUDE;
      }
    }
  }

  /** Reads an update, and reports whether any value may be new. */
  readUpdate(reader: Reader, target: Fields, memory: number[]): boolean {
    if (!reader.flag()) return this.coast(target, memory);
    for (const { scale, at } of this.#moving) {
      const { bits } = scale.field;
      for (let i = at; i < at + scale.lanes; i++) {
        const magnitude = memory[i + 2 * this.#lanes];
        if (memory[i + this.#lanes] !== 0) this.#step(scale, memory, i, reader.rice(magnitude, bits));
        else if (reader.flag()) this.#step(scale, memory, i, within(reader.rice(magnitude, bits) + 1, (1 << bits) - 1));
      }
      scale.assign(target, memory, at);
    }
    const grouped = this.moves && this.#slow.length > 1;
    if (!grouped || reader.flag()) {
      for (const slot of this.#slow) if (reader.flag()) readChange(reader, slot, target, memory);
    }
    return true;
  }

  /** Moves every lane as predicted, and reports whether any moved. */
  coast(target: Fields, memory: number[]): boolean {
    let moved = false;
    for (const { scale, at } of this.#moving) {
      for (let i = at; i < at + scale.lanes; i++) {
        if (memory[i + this.#lanes] !== 0) {
          this.#step(scale, memory, i, 0);
          moved = true;
        }
      }
      if (moved) scale.assign(target, memory, at);
    }
    return moved;
  }

  #step(scale: Scale, memory: number[], i: number, u: number): void {
    const { bits } = scale.field;
    const step = wrap(memory[i + this.#lanes] + unzigzag(u), bits);
    memory[i] = within(lowBits(memory[i] + step, bits), scale.top);
    memory[i + this.#lanes] = step;
    memory[i + 2 * this.#lanes] = adapt(memory[i + 2 * this.#lanes], u);
  }
}

function readChange(reader: Reader, { scale, at }: Slot, target: Fields, memory: number[]): void {
  const { bits, coding } = scale.field;
  if (coding !== "delta") {
    readWhole(reader, scale, target, memory, at);
    return;
  }
  for (let i = at; i < at + scale.lanes; i++) {
    const u = within(reader.golomb(DELTA_ORDER), lowBits(-1, bits));
    memory[i] = within(lowBits(memory[i] + unzigzag(u), bits), scale.top);
  }
  scale.assign(target, memory, at);
}
