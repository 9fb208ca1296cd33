// The twin of gameTrial's episode, in games_test.go.
import { type Fields, parseSchema, roundFields } from "../../../../client/web/src/wire/index";

interface Job {
  schema: unknown;
  table: string;
  tickRate: number;
  length: number;
  rows: Fields[];
  inputs: Fields[];
}

const bits = new DataView(new ArrayBuffer(8));

function mix(hash: number, value: unknown): number {
  if (typeof value === "object") return Object.values(value!).reduce(mix, hash);
  bits.setFloat64(0, Number(value));
  hash = Math.imul(hash ^ bits.getUint32(0), 16777619);
  hash = Math.imul(hash ^ bits.getUint32(4), 16777619);
  return (hash ^ (hash >>> 15)) >>> 0;
}

export function run(rules: Record<string, (...args: unknown[]) => void>, job: Job): string[] {
  const fields = parseSchema(job.schema).tables.find(({ name }) => name === job.table)!.fields;
  const predicted = fields.filter((field) => field.predict);
  return job.rows.map((row, episode) => {
    let [raw, rounded, teleports, pick] = [0, 0, 0, episode];
    const step = { dt: 1 / job.tickRate, teleport: () => teleports++ };
    for (let i = 0; i < job.length; i++) {
      if (i % (1 + (episode % 32)) === 0) pick = (Math.imul(pick, 1664525) + 1013904223) >>> 0;
      rules[job.table](row, job.inputs[(pick >>> 8) % job.inputs.length], step);
      for (const { name } of predicted) raw = mix(raw, row[name]);
      roundFields(predicted, row);
      for (const { name } of predicted) rounded = mix(rounded, row[name]);
    }
    return `${rounded}/${teleports} ${raw}`;
  });
}
