// https://tc39.es/proposal-array-from-async/ QuickJS's own skips the ticks that a synchronous iterator is due.
'use strict';

/** @this {any} @param {any} items @param {Function} [map] @param {unknown} [thisArg] */
async function fromAsync(items, map, thisArg) {
  if (map !== undefined && typeof map !== 'function') throw new TypeError('Array.fromAsync: the mapper is not a function');
  const isIterable = (items[Symbol.asyncIterator] ?? items[Symbol.iterator] ?? null) !== null;
  const sizes = isIterable ? [] : [Math.max(Math.trunc(+items.length) || 0, 0)];
  const result = new (typeof this === 'function' && this.prototype ? this : Array)(...sizes);
  let count = 0;
  const add = (/** @type {unknown} */ value) =>
    Object.defineProperty(result, count++, { value, writable: true, enumerable: true, configurable: true });
  if (isIterable) {
    for await (const value of items) add(map ? await map.call(thisArg, value, count) : value);
  } else {
    while (count < sizes[0]) {
      const value = await items[count];
      add(map ? await map.call(thisArg, value, count) : value);
    }
  }
  result.length = count;
  return result;
}

module.exports = { fromAsync };
