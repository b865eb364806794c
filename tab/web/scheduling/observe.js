// Object.observe, as Chrome had it from version 36 to 49: changes to an object, delivered in a microtask.
//
// The engine has no hook for changes, so an observed object's values move behind accessors, and a proxy slipped under
// it as its prototype sees new properties. Deletions and an array's length are found by a sweep after each task.
'use strict';

/**
 * @typedef {{ type: string, object: object, name?: PropertyKey, oldValue?: unknown }} Change
 * @typedef {(changes: Change[]) => void} Observer
 * @typedef {{ observers: Map<Observer, string[]>, values: Map<PropertyKey, unknown>, prototype: object | null }} Watch
 */

const USUAL_TYPES = ['add', 'update', 'delete', 'reconfigure', 'setPrototype', 'preventExtensions'];
// Tells console.log that a getter stands for a plain value.
const PLAIN_VALUE = Symbol.for('tabloop.plainValue');
const settled = Promise.resolve();

/** @type {Map<object, Watch>} */
const watches = new Map();
/** @type {Map<Observer, Change[]>} */
const pending = new Map();

/** @param {Observer} observer */
function deliver(observer) {
  const changes = pending.get(observer);
  pending.delete(observer);
  if (changes) observer(changes);
}

/** @param {Change} change */
function notify(change) {
  for (const [observer, types] of watches.get(change.object)?.observers ?? []) {
    if (!types.includes(change.type)) continue;
    if (!pending.has(observer)) {
      pending.set(observer, []);
      settled.then(() => {
        sweep();
        deliver(observer);
      });
    }
    pending.get(observer)?.push(Object.freeze(change));
  }
}

/**
 * @param {object} object
 * @param {Watch} watch
 * @param {PropertyKey} name
 */
function intercept(object, { values }, name) {
  const { value, writable, configurable, enumerable } = Object.getOwnPropertyDescriptor(object, name) ?? {};
  values.set(name, value);
  if (!writable || !configurable) return;
  const get = Object.assign(() => values.get(name), { [PLAIN_VALUE]: true });
  /** @type {(this: object, value: unknown) => void} */
  const set = function (newValue) {
    if (this !== object) return void define(this, name, newValue);
    const oldValue = values.get(name);
    values.set(name, newValue);
    if (!Object.is(oldValue, newValue)) notify({ type: 'update', object, name, oldValue });
  };
  Object.defineProperty(object, name, { get, set, configurable, enumerable });
}

/**
 * @param {object} object
 * @param {PropertyKey} name
 * @param {unknown} value
 */
function define(object, name, value) {
  return Reflect.defineProperty(object, name, { value, writable: true, configurable: true, enumerable: true });
}

/**
 * @param {object} object
 * @param {Watch} watch
 * @param {PropertyKey} name
 */
function noteIfAdded(object, watch, name) {
  if (watch.values.has(name) || !Object.hasOwn(object, name)) return;
  intercept(object, watch, name);
  notify({ type: 'add', object, name });
}

/**
 * @param {object} object
 * @param {Watch} watch
 */
function compare(object, watch) {
  for (const [name, oldValue] of watch.values) {
    const now = Object.getOwnPropertyDescriptor(object, name);
    if (!now) {
      watch.values.delete(name);
      notify({ type: 'delete', object, name, oldValue });
    } else if ('value' in now && !Object.is(now.value, oldValue)) {
      intercept(object, watch, name);
      notify({ type: 'update', object, name, oldValue });
    }
  }
  for (const name of Reflect.ownKeys(object)) noteIfAdded(object, watch, name);
}

function sweep() {
  for (const [object, watch] of watches) compare(object, watch);
}

/** @param {object} object */
function startWatching(object) {
  /** @type {Watch} */
  const watch = { observers: new Map(), values: new Map(), prototype: Object.getPrototypeOf(object) };
  watches.set(object, watch);
  for (const name of Reflect.ownKeys(object)) intercept(object, watch, name);
  const underlay = new Proxy(Object.create(watch.prototype), {
    set(target, name, value, receiver) {
      if (receiver === object && watch.values.has(name)) compare(object, watch);
      const done = Reflect.set(target, name, value, receiver);
      if (receiver === object) noteIfAdded(object, watch, name);
      return done;
    },
  });
  Reflect.setPrototypeOf(object, underlay);
  return watch;
}

/**
 * @param {object} object
 * @param {Watch} watch
 */
function stopWatching(object, watch) {
  watches.delete(object);
  Reflect.setPrototypeOf(object, watch.prototype);
  for (const [name, value] of watch.values) {
    const { get, enumerable } = Object.getOwnPropertyDescriptor(object, name) ?? {};
    if (get && PLAIN_VALUE in get) Reflect.defineProperty(object, name, { value, writable: true, enumerable });
  }
}

/**
 * @param {string} method
 * @param {unknown} object
 * @param {unknown} observer
 */
function checkArguments(method, object, observer) {
  if (Object(object) !== object) throw new TypeError(`Object.${method} cannot observe what is not an object`);
  if (typeof observer !== 'function') throw new TypeError(`Object.${method} needs a function`);
}

/** @param {(sweep: () => void) => void} sweepAfterTasks */
exports.install = (sweepAfterTasks) => {
  const methods = {
    /** @type {(object: object, observer: Observer, types?: string[]) => object} */
    observe(object, observer, types = USUAL_TYPES) {
      checkArguments('observe', object, observer);
      sweepAfterTasks(sweep);
      (watches.get(object) ?? startWatching(object)).observers.set(observer, [...types]);
      return object;
    },
    /** @type {(object: object, observer: Observer) => object} */
    unobserve(object, observer) {
      checkArguments('unobserve', object, observer);
      const watch = watches.get(object);
      if (!watch) return object;
      compare(object, watch);
      if (watch.observers.delete(observer) && !watch.observers.size) stopWatching(object, watch);
      return object;
    },
    /** @param {Observer} observer */
    deliverChangeRecords(observer) {
      checkArguments('deliverChangeRecords', Object, observer);
      sweep();
      deliver(observer);
    },
    /** @param {object} object */
    getNotifier: (object) => ({ notify: (/** @type {Change} */ change) => notify({ ...change, object }) }),
  };
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(Object, name, { value, writable: true, configurable: true });
  }
};
