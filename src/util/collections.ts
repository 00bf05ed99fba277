export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * A binary search for the first item for which `isReached` is true, or the list's length if there is none. `isReached`
 * must be true for every later item too.
 */
export function firstIndex<T>(items: readonly T[], isReached: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isReached(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Runs the calls concurrently, and keeps their order. */
export async function flatMapAsync<T, Out>(items: Iterable<T>, map: (item: T) => Promise<Out[]>) {
  return (await Promise.all([...items].map((item) => map(item)))).flat();
}

/** Caches results by argument. Object keys are held weakly, so that a long run can free its trees and plans. */
export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const [ofValues, ofObjects] = [new Map<Key, Value>(), new WeakMap<object, Value>()];
  return (key) => {
    const known = (Object(key) === key ? ofObjects : ofValues) as Map<Key, Value>;
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

export function once<Value>(compute: () => Value): () => Value {
  return memoize<void, Value>(compute);
}

/** Runs the tests concurrently, and keeps the order. */
export function filterAsync<T>(items: Iterable<T>, test: (item: T) => Promise<unknown>): Promise<T[]> {
  return flatMapAsync(items, async (item) => ((await test(item)) ? [item] : []));
}
