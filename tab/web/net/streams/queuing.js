// https://streams.spec.whatwg.org/#qs, and what readable and writable streams share.
'use strict';

/** Passed to the constructors that only the streams themselves may call. */
const INTERNAL = Symbol('internal');

/** @param {unknown} token */
function checkInternal(token) {
  if (token !== INTERNAL) throw new TypeError('Illegal constructor');
}

const { then } = Promise.prototype;
const ignore = () => {};

/**
 * `then`, whatever a page has done to it.
 * @param {Promise<any>} promise
 * @param {((value: any) => any) | undefined} onValue
 * @param {(reason: any) => any} [onFailure]
 * @returns {Promise<any>}
 */
const react = (promise, onValue, onFailure) => then.call(promise, onValue, onFailure);

/** @param {unknown} [value] */
const resolved = (value) => new Promise((resolve) => resolve(value));

/** A promise with its settling functions. */
class Deferred {
  isPending = true;

  constructor() {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @type {Promise<any>} */
    this.promise = promise;
    this.fulfil = resolve;
    this.refuse = reject;
  }

  /** @param {unknown} [value] */
  resolve(value) {
    this.isPending = false;
    this.fulfil(value);
    return this;
  }

  /** @param {unknown} reason */
  reject(reason) {
    this.isPending = false;
    this.refuse(reason);
    return this;
  }

  /**
   * Rejects it, or a new one if it has settled, without that counting as unhandled.
   * @param {unknown} reason
   * @returns {Deferred}
   */
  rejectQuietly(reason) {
    if (!this.isPending) return new Deferred().rejectQuietly(reason);
    react(this.promise, undefined, ignore);
    return this.reject(reason);
  }
}

/** A first-in, first-out list whose `shift` takes constant time, and which sums its items' sizes. */
class Queue {
  /** @type {any} */
  #first = null;
  /** @type {any} */
  #last = null;
  length = 0;
  totalSize = 0;

  /**
   * @param {unknown} value
   * @param {number} size
   */
  push(value, size = 0) {
    if (!(size >= 0 && size < Infinity)) throw new RangeError("A chunk's size must be finite and not negative");
    const link = { value, size, next: null };
    if (this.length++) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
    this.totalSize += size;
  }

  peek() {
    return this.#first?.value;
  }

  /**
   * Puts another value in place of the first.
   * @param {unknown} value
   * @param {number} size
   */
  replaceFirst(value, size) {
    this.totalSize += size - this.#first.size;
    Object.assign(this.#first, { value, size });
  }

  shift() {
    const { value, size, next } = this.#first;
    this.#first = next;
    if (!--this.length) this.#last = null;
    this.totalSize = Math.max(0, this.totalSize - size);
    return value;
  }
}

/**
 * @param {any} owner
 * @param {string} name
 * @returns {((...args: any[]) => any) | undefined} the method, bound
 */
function methodOf(owner, name) {
  const method = owner?.[name];
  if (method === undefined) return undefined;
  if (typeof method !== 'function') throw new TypeError(`${name} must be a function`);
  return (...args) => Reflect.apply(method, owner, args);
}

/**
 * @param {((...args: any[]) => any) | undefined} method
 * @returns {(...args: any[]) => Promise<any>} the same, giving a promise even if it throws or is missing
 */
const promising =
  (method) =>
  (...args) =>
    new Promise((resolve) => resolve(method?.(...args)));

/**
 * @typedef {{ highWaterMark: number, size: (chunk: any) => number }} Strategy
 * @param {any} strategy
 * @param {number} fallback
 * @returns {Strategy}
 */
function readStrategy(strategy, fallback) {
  const { highWaterMark = fallback, size = () => 1 } = strategy ?? {};
  if (typeof size !== 'function') throw new TypeError('size must be a function');
  if (!(Number(highWaterMark) >= 0)) throw new RangeError('highWaterMark must be a number that is not negative');
  return { highWaterMark: Number(highWaterMark), size: (chunk) => Number(size(chunk)) };
}

/** @param {any} init */
function readHighWaterMark(init) {
  if (init?.highWaterMark === undefined) throw new TypeError('highWaterMark is required');
  return Number(init.highWaterMark);
}

const countOne = () => 1;
const countBytes = (/** @type {ArrayBufferView} */ chunk) => chunk.byteLength;

class CountQueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    this.#highWaterMark = readHighWaterMark(init);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }

  get size() {
    return countOne;
  }
}

class ByteLengthQueuingStrategy {
  #highWaterMark;

  /** @param {{ highWaterMark: number }} init */
  constructor(init) {
    this.#highWaterMark = readHighWaterMark(init);
  }

  get highWaterMark() {
    return this.#highWaterMark;
  }

  get size() {
    return countBytes;
  }
}

/**
 * Exports classes, and makes them look as the platform's own do.
 * @param {Record<string, unknown>} target
 * @param {Record<string, Function>} classes
 */
function expose(target, classes) {
  for (const [name, type] of Object.entries(classes)) {
    for (const key of Object.getOwnPropertyNames(type.prototype)) {
      if (key !== 'constructor') Object.defineProperty(type.prototype, key, { enumerable: true });
    }
    Object.defineProperty(type.prototype, Symbol.toStringTag, { value: name, configurable: true });
    target[name] = type;
  }
}

module.exports = {
  INTERNAL, Deferred, Queue, checkInternal, countBytes, expose, ignore, methodOf, promising, react, readStrategy, resolved,
};
expose(module.exports, { CountQueuingStrategy, ByteLengthQueuingStrategy });
