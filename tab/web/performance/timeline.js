// https://w3c.github.io/performance-timeline/ and https://w3c.github.io/user-timing/
const { takeEntries, askDelivery, navigationTimes, recordInTrace } = require('TimelineNotes');

const { performance, structuredClone, reportError } = globalThis;
const OURS = Symbol('made by the timeline');
const TYPES = Object.freeze(['longtask', 'mark', 'measure', 'navigation', 'paint', 'resource']);

/** @typedef {{ name: string, entryType: string, startTime: number, duration: number, [more: string]: unknown }} Fields */

class PerformanceEntry {
  name = '';
  entryType = '';
  startTime = 0;
  duration = 0;

  /** @param {symbol} key @param {Fields} fields */
  constructor(key, fields) {
    if (key !== OURS) throw new TypeError('Illegal constructor');
    Object.assign(this, fields);
  }

  toJSON() {
    return { ...this };
  }

  get [Symbol.toStringTag]() {
    return this.constructor.name;
  }
}

class PerformanceMark extends PerformanceEntry {
  /** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
  constructor(name, options) {
    const startTime = Number(options?.startTime ?? performance.now());
    if (!(startTime >= 0)) throw new TypeError(`The mark '${name}' cannot start at ${startTime}`);
    super(OURS, { name: `${name}`, entryType: 'mark', startTime, duration: 0, detail: structuredClone(options?.detail ?? null) });
  }
}

class PerformanceMeasure extends PerformanceEntry {}
class PerformancePaintTiming extends PerformanceEntry {}
class PerformanceLongTaskTiming extends PerformanceEntry {}
class PerformanceResourceTiming extends PerformanceEntry {}
class PerformanceNavigationTiming extends PerformanceResourceTiming {}

/** What is not measured, or may not be told, is zero. */
const RESOURCE_DEFAULTS = {
  nextHopProtocol: '', workerStart: 0, redirectStart: 0, redirectEnd: 0, fetchStart: 0, domainLookupStart: 0,
  domainLookupEnd: 0, connectStart: 0, secureConnectionStart: 0, connectEnd: 0, requestStart: 0, responseStart: 0,
  responseStatus: 0, transferSize: 0, encodedBodySize: 0, decodedBodySize: 0, serverTiming: Object.freeze([]),
};

/** @type {Record<string, PerformanceEntry[]>} */
const buffers = Object.fromEntries(TYPES.map((type) => [type, []]));
/** @type {Record<string, number>} */
const limits = { resource: 250, longtask: 200 };
/** @type {Map<PerformanceObserver, { callback: Function, types: Set<string>, queue: PerformanceEntry[] }>} */
const observers = new Map();
/** @type {Map<string, number>} */
const latestMarks = new Map();
let hasAnnouncedNavigation = false;

/** @param {PerformanceEntry} entry */
function announce(entry) {
  for (const { types, queue } of observers.values()) {
    if (types.has(entry.entryType) && queue.push(entry) === 1) askDelivery();
  }
}

/** @template {PerformanceEntry} T @param {T} entry */
function add(entry) {
  if (buffers[entry.entryType].length < (limits[entry.entryType] ?? Infinity)) buffers[entry.entryType].push(entry);
  announce(entry);
  return entry;
}

function catchUp() {
  for (const fields of takeEntries()) {
    if (fields.entryType === 'resource') add(new PerformanceResourceTiming(OURS, { ...RESOURCE_DEFAULTS, ...fields }));
    else if (fields.entryType === 'paint') add(new PerformancePaintTiming(OURS, fields));
    else add(new PerformanceLongTaskTiming(OURS, { ...fields, attribution: [] }));
  }
  const times = hasAnnouncedNavigation ? null : navigationTimes();
  if (!times) return;
  buffers.navigation[0] ??= new PerformanceNavigationTiming(OURS, {
    ...RESOURCE_DEFAULTS, name: location.href, entryType: 'navigation', startTime: 0, duration: 0, initiatorType: 'navigation',
    redirectCount: 0, unloadEventStart: 0, unloadEventEnd: 0,
  });
  Object.assign(buffers.navigation[0], times, { duration: times.loadEventEnd });
  hasAnnouncedNavigation = times.loadEventEnd > 0;
  if (hasAnnouncedNavigation) announce(buffers.navigation[0]);
}

/** @param {PerformanceEntry[]} entries @param {string} [type] @param {string} [name] */
function select(entries, type, name) {
  return entries.filter((entry) => (type === undefined || entry.entryType === type) && (name === undefined || entry.name === name))
    .sort((a, b) => a.startTime - b.startTime);
}

/** Long tasks are for observers alone. @param {string} [type] @param {string} [name] */
function listed(type, name) {
  catchUp();
  return select(TYPES.filter((each) => each !== 'longtask' && each === (type ?? each)).flatMap((each) => buffers[each]), type, name);
}

class PerformanceObserverEntryList {
  #entries;

  /** @param {symbol} key @param {PerformanceEntry[]} entries */
  constructor(key, entries) {
    if (key !== OURS) throw new TypeError('Illegal constructor');
    this.#entries = entries;
  }

  getEntries() {
    return select(this.#entries);
  }

  /** @param {string} type */
  getEntriesByType(type) {
    return select(this.#entries, `${type}`);
  }

  /** @param {string} name @param {string} [type] */
  getEntriesByName(name, type) {
    return select(this.#entries, type, `${name}`);
  }
}

class PerformanceObserver {
  #callback;

  static get supportedEntryTypes() {
    return TYPES;
  }

  /** @param {Function} callback */
  constructor(callback) {
    if (typeof callback !== 'function') throw new TypeError('new PerformanceObserver: the callback is not a function');
    this.#callback = callback;
  }

  /** @param {{ type?: string, entryTypes?: string[], buffered?: boolean }} [options] */
  observe({ type, entryTypes, buffered } = {}) {
    if (!type === !entryTypes) throw new TypeError('PerformanceObserver.observe takes either `type` or `entryTypes`');
    catchUp();
    const state = observers.get(this) ?? { callback: this.#callback, types: new Set(), queue: [] };
    observers.set(this, state);
    state.types = type ? state.types.add(type) : new Set(entryTypes);
    if (type && buffered && TYPES.includes(type) && (type !== 'navigation' || hasAnnouncedNavigation)) {
      state.queue = state.queue.concat(buffers[type]);
    }
    askDelivery();
  }

  takeRecords() {
    catchUp();
    return observers.get(this)?.queue.splice(0) ?? [];
  }

  disconnect() {
    observers.delete(this);
  }
}

function deliver() {
  catchUp();
  for (const [observer, { callback, queue }] of [...observers]) {
    try {
      if (queue.length > 0) callback.call(observer, new PerformanceObserverEntryList(OURS, queue.splice(0)), observer, {});
    } catch (error) {
      reportError(error);
    }
  }
}

/** The older form of the navigation's entry, in milliseconds since 1970. */
function timing() {
  const start = Math.floor(performance.timeOrigin);
  /** @type {Record<string, unknown>} */
  const times = { unloadEventStart: 0, unloadEventEnd: 0, redirectStart: 0, redirectEnd: 0, secureConnectionStart: 0 };
  for (const name of ['navigationStart', 'fetchStart', 'domainLookupStart', 'domainLookupEnd', 'connectStart', 'connectEnd', 'requestStart']) {
    times[name] = start;
  }
  for (const name of ['domLoading', ...Object.keys(navigationTimes() ?? {}).filter((key) => /Start|End|^dom/.test(key))]) {
    const get = () => {
      const at = navigationTimes()?.[name === 'domLoading' ? 'responseStart' : name];
      return at ? start + Math.ceil(at) : 0;
    };
    Object.defineProperty(times, name, { enumerable: true, get });
  }
  return Object.defineProperty(times, 'toJSON', { value: () => ({ ...times }) });
}

/** @param {string | number} mark */
function timeOf(mark) {
  if (typeof mark === 'number') return mark;
  const legacy = /** @type {any} */ (performance.timing);
  const time = latestMarks.get(`${mark}`) ?? (Object.hasOwn(legacy, mark) ? legacy[mark] - legacy.navigationStart : undefined);
  if (time === undefined) throw new DOMException(`There is no mark '${mark}'`, 'SyntaxError');
  return time;
}

/** @param {string} name @param {any} [from] a mark, or { start, end, duration, detail } @param {string} [to] */
function measure(name, from, to) {
  const options = typeof from === 'object' && from !== null ? from : { start: from ?? undefined };
  const { start, end = to, duration, detail = null } = options;
  if (start !== undefined && end !== undefined && duration !== undefined) {
    throw new TypeError('performance.measure takes two of `start`, `end` and `duration` at most');
  }
  const endTime = end !== undefined ? timeOf(end) : start !== undefined && duration !== undefined ? timeOf(start) + duration : performance.now();
  const startTime = start !== undefined ? timeOf(start) : duration !== undefined ? endTime - duration : 0;
  recordInTrace(name, startTime);
  return add(new PerformanceMeasure(OURS, {
    name: `${name}`, entryType: 'measure', startTime, duration: endTime - startTime, detail: structuredClone(detail),
  }));
}

/** @param {string} name @param {{ startTime?: number, detail?: unknown }} [options] */
function mark(name, options) {
  const entry = new PerformanceMark(name, options);
  latestMarks.set(entry.name, entry.startTime);
  recordInTrace(entry.name);
  return add(entry);
}

/** @param {string} type @param {string} [name] */
function clear(type, name) {
  catchUp();
  buffers[type] = name === undefined ? [] : buffers[type].filter((entry) => entry.name !== `${name}`);
  if (type === 'mark' && name === undefined) latestMarks.clear();
  else if (type === 'mark') latestMarks.delete(`${name}`);
}

module.exports = {
  PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformancePaintTiming, PerformanceLongTaskTiming,
  PerformanceResourceTiming, PerformanceNavigationTiming, PerformanceObserver, PerformanceObserverEntryList,
  deliver, mark, measure, timing,
  navigation: () => ({ type: ['navigate', 'reload', 'back_forward'].indexOf(navigationTimes()?.type ?? 'navigate'), redirectCount: 0 }),
  clearMarks: (/** @type {string=} */ name) => clear('mark', name),
  clearMeasures: (/** @type {string=} */ name) => clear('measure', name),
  clearResourceTimings: () => clear('resource'),
  setResourceTimingBufferSize: (/** @type {number} */ size) => { limits.resource = size >>> 0; },
  getEntries: () => listed(),
  getEntriesByType: (/** @type {string} */ type) => listed(`${type}`),
  getEntriesByName: (/** @type {string} */ name, /** @type {string=} */ type) => listed(type, `${name}`),
};
