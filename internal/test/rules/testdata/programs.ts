// The twin of programs/main.go.

interface Job {
  programs: number;
  /** Each has the bits of x and y in hexadecimal, and then n. */
  inputs: [string, string, number][];
}

const bits = new DataView(new ArrayBuffer(8));

function fromBits(text: string): number {
  bits.setBigUint64(0, BigInt("0x" + text));
  return bits.getFloat64(0);
}

function toBits(x: number): string {
  bits.setFloat64(0, x);
  return Number.isNaN(x) ? "nan" : bits.getBigUint64(0).toString(16);
}

export function run(rules: Record<string, (...args: unknown[]) => void>, job: Job): string[] {
  return Array.from({ length: job.programs }).flatMap((_, program) =>
    job.inputs.map(([x, y, n]) => {
      const row = { out: [] };
      let end = "done";
      try {
        rules.rows(row, Object.freeze({ program, x: fromBits(x), y: fromBits(y), n }), {});
      } catch (error) {
        end = /2\^53|below 0|sign of NaN/.test(String(error)) ? "declined" : /^RangeError|panic/.test(String(error)) ? "panic" : String(error);
      }
      return [...row.out.map(toBits), end].join(" ");
    }),
  );
}
