// node:timers and node:timers/promises. The timers themselves are in C.
'use strict';
const { abortError } = require('./errors.js');

/** @typedef {{ signal?: AbortSignal, ref?: boolean }} Options */

/** @type {any} */
const { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate } = globalThis;

/** @type {(start: (resolve: Function) => any, clear: Function, options?: Options) => Promise<unknown>} */
function promised(start, clear, { signal, ref = true } = {}) {
  if (signal?.aborted) return Promise.reject(abortError(signal));
  const { promise, resolve, reject } = Promise.withResolvers();
  const handle = start(resolve);
  if (!ref) handle.unref();
  if (!signal) return promise;
  const onAbort = () => {
    clear(handle);
    reject(abortError(signal));
  };
  signal.addEventListener('abort', onAbort);
  return promise.finally(() => signal.removeEventListener('abort', onAbort));
}

/** @type {(delay: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
async function* beats(delay, value, { signal, ref = true } = {}) {
  let unread = 0;
  let wake = () => {};
  const interval = setInterval(() => (unread++, wake()), delay);
  const onAbort = () => wake();
  if (!ref) interval.unref();
  signal?.addEventListener('abort', onAbort);
  try {
    while (!signal?.aborted) {
      if (!unread) await new Promise((resolve) => (wake = () => resolve(undefined)));
      for (; unread > 0; unread--) yield value;
    }
    throw abortError(signal);
  } finally {
    clearInterval(interval);
    signal?.removeEventListener('abort', onAbort);
  }
}

const promises = {
  /** @type {(delay: number, value?: unknown, options?: Options) => Promise<unknown>} */
  setTimeout: (delay, value, options) =>
    promised((resolve) => setTimeout(resolve, delay, value), clearTimeout, options),
  /** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
  setImmediate: (value, options) => promised((resolve) => setImmediate(resolve, value), clearImmediate, options),
  setInterval: beats,
  scheduler: {
    /** @param {number} delay @param {Options} [options] @returns {Promise<unknown>} */
    wait: (delay, options) => promises.setTimeout(delay, undefined, options),
    /** @returns {Promise<unknown>} */
    yield: () => promises.setImmediate(),
  },
};

module.exports = { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate, promises };
