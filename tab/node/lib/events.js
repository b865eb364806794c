// node:events
'use strict';
const { abortError, checkCallback, coded } = require('./errors.js');

/** @typedef {((...args: any[]) => any) & { listener?: Function }} Listener */

const LISTENERS = Symbol('listeners');
const CAPTURES = Symbol('captures');
const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');

/**
 * Lists are replaced and never changed, so emit() needs no copy. The table is made on first use, since old code
 * inherits from EventEmitter without calling it.
 * @param {any} emitter
 * @returns {Map<string | symbol, Listener[]>}
 */
function tableOf(emitter) {
  if (!Object.hasOwn(emitter, LISTENERS)) Object.defineProperty(emitter, LISTENERS, { value: new Map() });
  return emitter[LISTENERS];
}

/**
 * @param {any} emitter
 * @param {string | symbol} name
 * @param {Listener} listener
 * @param {boolean} isFirst
 */
function add(emitter, name, listener, isFirst) {
  checkCallback(listener, 'listener');
  const table = tableOf(emitter);
  if (table.has('newListener')) emitter.emit('newListener', name, listener.listener ?? listener);
  const others = table.get(name) ?? [];
  table.set(name, isFirst ? [listener, ...others] : [...others, listener]);
  if (others.length && others.length === emitter.getMaxListeners()) {
    const problem = `Possible EventEmitter memory leak detected: ${others.length + 1} ${String(name)} listeners`;
    require('./process.js').process.emitWarning(problem, 'MaxListenersExceededWarning');
  }
  return emitter;
}

/**
 * @param {any} emitter
 * @param {string | symbol} name
 * @param {Listener} listener
 */
function onlyOnce(emitter, name, listener) {
  checkCallback(listener, 'listener');
  let hasFired = false;
  /** @type {Listener} */
  const wrapper = (...args) => {
    if (hasFired) return undefined;
    hasFired = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, args);
  };
  return Object.assign(wrapper, { listener });
}

/**
 * What an async listener rejects with becomes an `error` event, whose own listeners are not watched.
 * @type {(emitter: any, result: any, name: string | symbol, args: unknown[]) => void}
 */
function captureRejection(emitter, result, name, args) {
  if (name === 'error' || typeof result?.then !== 'function') return;
  result.then(undefined, (/** @type {unknown} */ error) =>
    require('NodeNative').nextTick(() => {
      if (emitter[captureRejectionSymbol]) emitter[captureRejectionSymbol](error, name, ...args);
      else emitter.emit('error', error);
    }),
  );
}

/** A plain function, so that `EventEmitter.call(this)` works. @type {any} */
const EventEmitter = /** @this {object} */ function EventEmitter(/** @type {any} */ options) {
  if (options?.captureRejections || module.exports.captureRejections)
    Object.defineProperty(this, CAPTURES, { value: true });
};

/** @type {Record<string, (this: any, name: any, ...rest: any[]) => any>} */
const methods = {
  on(name, listener) {
    return add(this, name, listener, false);
  },
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  once(name, listener) {
    return this.on(name, onlyOnce(this, name, listener));
  },
  prependOnceListener(name, listener) {
    return this.prependListener(name, onlyOnce(this, name, listener));
  },
  removeListener(name, listener) {
    checkCallback(listener, 'listener');
    const table = tableOf(this);
    const listeners = table.get(name) ?? [];
    const index = listeners.findLastIndex((each) => each === listener || each.listener === listener);
    if (index < 0) return this;
    if (listeners.length > 1) table.set(name, listeners.toSpliced(index, 1));
    else table.delete(name);
    if (table.has('removeListener')) this.emit('removeListener', name, listener.listener ?? listener);
    return this;
  },
  removeAllListeners(name) {
    for (const each of name === undefined ? this.eventNames() : [name]) {
      for (const listener of this.rawListeners(each).reverse()) this.removeListener(each, listener);
    }
    return this;
  },
  emit(name, ...args) {
    if (name === 'error' && tableOf(this).has(errorMonitor)) this.emit(errorMonitor, ...args);
    const listeners = tableOf(this).get(name);
    if (!listeners && name === 'error') {
      if (args[0] instanceof Error) throw args[0];
      throw coded(
        Error,
        'ERR_UNHANDLED_ERROR',
        `Unhandled error. (${require('../../js/inspect.js').inspect(args[0])})`,
      );
    }
    for (const listener of listeners ?? []) {
      const result = listener.apply(this, args);
      if (this[CAPTURES]) captureRejection(this, result, name, args);
    }
    return Boolean(listeners);
  },
  rawListeners(name) {
    return [...(tableOf(this).get(name) ?? [])];
  },
  listeners(name) {
    return this.rawListeners(name).map((/** @type {Listener} */ each) => each.listener ?? each);
  },
  listenerCount(name) {
    return tableOf(this).get(name)?.length ?? 0;
  },
  eventNames() {
    return [...tableOf(this).keys()];
  },
  setMaxListeners(count) {
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
  },
};
Object.assign(EventEmitter.prototype, methods, { addListener: methods.on, off: methods.removeListener });

/**
 * Listens on an emitter or an EventTarget until the returned function is called.
 * @param {any} source
 * @param {string} name
 * @param {AbortSignal | undefined} signal
 * @param {(...args: any[]) => void} onEvent
 * @param {(error: unknown) => void} onFailure
 */
function listen(source, name, signal, onEvent, onFailure) {
  if (signal?.aborted) throw abortError(signal);
  const isEmitter = typeof source.on === 'function';
  const onAbort = () => signal && onFailure(abortError(signal));
  source[isEmitter ? 'on' : 'addEventListener'](name, onEvent);
  if (isEmitter && name !== 'error') source.on('error', onFailure);
  signal?.addEventListener('abort', onAbort);
  return () => {
    source[isEmitter ? 'removeListener' : 'removeEventListener'](name, onEvent);
    if (isEmitter) source.removeListener('error', onFailure);
    signal?.removeEventListener('abort', onAbort);
  };
}

/**
 * Async, as Node's is, which costs the caller two more ticks than the bare promise would.
 * @param {any} source
 * @param {string} name
 * @param {{ signal?: AbortSignal }} [options]
 */
async function once(source, name, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const stop = listen(
      source,
      name,
      signal,
      (...args) => (stop(), resolve(args)),
      (error) => (stop(), reject(error)),
    );
  });
}

/**
 * @param {any} source
 * @param {string} name
 * @param {{ signal?: AbortSignal }} [options]
 */
function on(source, name, { signal } = {}) {
  /** @type {(IteratorResult<unknown[]> | Promise<never>)[]} */
  const unread = [];
  /** @type {((result: any) => void)[]} */
  const readers = [];
  let isOver = false;
  const give = (/** @type {any} */ result) => (readers.length ? readers.shift()?.(result) : unread.push(result));
  const finish = () => {
    stop();
    isOver = true;
    for (const reader of readers.splice(0)) reader({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  };
  const fail = (/** @type {unknown} */ error) => {
    give({ then: (/** @type {unknown} */ _, /** @type {Function} */ reject) => reject(error) });
    finish();
  };
  const stop = listen(source, name, signal, (...value) => give({ value, done: false }), fail);
  return {
    next() {
      if (unread.length) return Promise.resolve(unread.shift());
      return isOver ? finish() : new Promise((resolve) => readers.push(resolve));
    },
    return: finish,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter,
  captureRejections: false,
  captureRejectionSymbol,
  defaultMaxListeners: 10,
  errorMonitor,
  on,
  once,
});
