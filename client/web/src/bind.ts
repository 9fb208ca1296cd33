/**
 * Binds a class's methods and getters to one instance. Private fields cannot be read
 * through a proxy, which is what Vue's `ref` and its like would make `this`.
 */
export function bindMembers(instance: object, { prototype }: { prototype: object }): void {
  for (const [name, { get }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (name === "constructor") continue;
    const member = get
      ? { get: get.bind(instance) }
      : { value: (instance as Record<string, () => void>)[name]!.bind(instance), writable: true };
    Object.defineProperty(instance, name, { ...member, configurable: true });
  }
}
