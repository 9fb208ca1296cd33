/** `JSON.stringify` for a game's values, which may hold a bigint. */
export function textOf(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) => (typeof inner === "bigint" ? String(inner) : inner));
}
