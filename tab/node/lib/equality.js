// Deep equality, for assert and util.isDeepStrictEqual.
'use strict';

/** @type {(value: unknown) => boolean} */
const isObject = (value) => typeof value === 'object' && value !== null;
/** @param {unknown} value */
const tagOf = (value) => Object.prototype.toString.call(value);

/** What an object holds besides its keys. @param {any} value @returns {unknown[]} */
function contentsOf(value) {
  if (value instanceof Date || [Number, String, Boolean, BigInt].some((Box) => value instanceof Box))
    return [value.valueOf()];
  if (value instanceof RegExp) return [value.source, value.flags];
  if (value instanceof Error) return [value.name, value.message];
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  return Array.isArray(value) ? [value.length] : [];
}

/** @type {(a: Iterable<unknown>, b: Iterable<unknown>, same: (a: unknown, b: unknown) => boolean) => boolean} */
function matchInAnyOrder(a, b, same) {
  const unmatched = [...b];
  for (const item of a) {
    const index = unmatched.findIndex((other) => same(item, other));
    if (index < 0) return false;
    unmatched.splice(index, 1);
  }
  return unmatched.length === 0;
}

/** @type {(a: any, b: any, isStrict: boolean, parents?: [object, object][]) => boolean} */
function deepEqual(a, b, isStrict, parents = []) {
  // eslint-disable-next-line eqeqeq
  if (Object.is(a, b) || (!isStrict && !isObject(a) && !isObject(b) && a == b)) return true;
  if (!isObject(a) || !isObject(b) || tagOf(a) !== tagOf(b)) return false;
  if (isStrict && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (parents.some(([left, right]) => left === a && right === b)) return true;
  /** @type {(left: unknown, right: unknown) => boolean} */
  const same = (left, right) => deepEqual(left, right, isStrict, [...parents, [a, b]]);
  const [inA, inB] = [a, b].map(contentsOf);
  if (inA.length !== inB.length || !inA.every((item, i) => Object.is(item, inB[i]))) return false;
  if ((a instanceof Map || a instanceof Set) && !matchInAnyOrder(a, b, same)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
}

module.exports = { deepEqual };
