// node:util
'use strict';
const native = require('NodeNative');
const { format, inspect } = require('../../js/inspect.js');
const { checkCallback, coded } = require('./errors.js');

const CUSTOM = Symbol.for('nodejs.util.promisify.custom');

/** @param {any} original */
function promisify(original) {
  checkCallback(original, 'original');
  /** @type {any} */
  const timers = require('./timers.js');
  const timerName = ['setTimeout', 'setImmediate'].find((name) => timers[name] === original);
  const custom = timerName ? timers.promises[timerName] : original[CUSTOM];
  /** @type {(this: unknown, ...args: unknown[]) => Promise<unknown>} */
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) =>
        error ? reject(error) : resolve(value),
      );
    });
  }
  return custom ?? promisified;
}
promisify.custom = CUSTOM;

/** @param {(...args: unknown[]) => Promise<unknown>} original */
function callbackify(original) {
  checkCallback(original, 'original');
  /** @type {(this: unknown, ...args: any[]) => void} */
  return function (...args) {
    const callback = args.pop();
    checkCallback(callback, 'last argument');
    const falsy = () => coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value');
    original.apply(this, args).then(
      (value) => native.nextTick(callback, null, value),
      (error) => native.nextTick(callback, error || falsy()),
    );
  };
}

/** @type {(child: Function, parent: Function) => void} */
function inherits(child, parent) {
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @type {(original: Function, message: string) => Function} */
function deprecate(original, message) {
  let hasWarned = false;
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  return function (...args) {
    if (!hasWarned) require('./process.js').process.emitWarning(message, 'DeprecationWarning');
    hasWarned = true;
    return original.apply(this, args);
  };
}

/** @type {(tag: string) => (value: unknown) => boolean} */
const hasTag = (tag) => (value) => Object.prototype.toString.call(value) === `[object ${tag}]`;
const TAGS = [
  'ArrayBuffer',
  'AsyncFunction',
  'Date',
  'Map',
  'Promise',
  'RegExp',
  'Set',
  'Uint8Array',
  'WeakMap',
  'WeakSet',
];

module.exports = {
  callbackify,
  deprecate,
  format,
  inherits,
  inspect,
  isDeepStrictEqual: (/** @type {unknown} */ a, /** @type {unknown} */ b) =>
    require('./equality.js').deepEqual(a, b, true),
  promisify,
  types: { ...Object.fromEntries(TAGS.map((tag) => [`is${tag}`, hasTag(tag)])), isNativeError: hasTag('Error') },
};
