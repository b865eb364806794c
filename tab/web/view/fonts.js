// FontFace and document.fonts: https://drafts.csswg.org/css-font-loading/
'use strict';

/**
 * @typedef {object} Handle A face in C: see font_handle.c.
 * @property {number} id
 * @property {string} family
 * @property {FontFaceLoadStatus} status
 * @property {boolean} isFromCss
 * @property {boolean} isInSet
 * @property {number} minWeight
 * @property {number} maxWeight
 * @property {boolean} italic
 * @property {(family: string, min: number, max: number, italic: boolean, ranges: Uint32Array) => void} describe
 * @property {(text: string, isLocal: boolean) => void} addSource
 * @property {(bytes?: BufferSource) => void} load
 */

/**
 * @type {{ create(): Handle, list(): Handle[], nextChange(): Promise<void>,
 *   match(families: string, weight: number, italic: boolean, text: string): Handle[] }}
 */
const FontHandle = require('FontHandle');
/** @type {typeof globalThis.EventTarget} */
const EventTarget = require('EventTarget');
/** @type {typeof globalThis.Event} */
const Event = require('Event');

const INTERNAL = Symbol();
const DEFAULTS = {
  family: '', style: 'normal', weight: 'normal', stretch: 'normal', unicodeRange: 'U+0-10FFFF', variant: 'normal',
  featureSettings: 'normal', variationSettings: 'normal', display: 'auto', ascentOverride: 'normal',
  descentOverride: 'normal', lineGapOverride: 'normal',
};
const SOURCE = /(url|local)\(\s*(?:"([^"]*)"|'([^']*)'|([^)]*?))\s*\)/gi;
const SIZE = /(?:[\d.]+(?:[a-z]+|%)|(?:x+-)?(?:small|large)r?|smaller|medium)/.source;
const SHORTHAND = new RegExp(`^\\s*((?:[\\w-]+\\s+)*?)${SIZE}(?:\\s*/\\s*\\S+)?\\s+(\\S.*)$`, 'is');

/** The faces that are in the set, by id. @type {Map<number, FontFace>} */
const known = new Map();
/** @type {(face: FontFace) => Handle} */
let handleOf;

/** @param {string} word */
const weightOf = (word) => Number(word) || (/^bold/i.test(word) ? 700 : 400);

/** @param {string} text */
function unicodeRanges(text) {
  const bounds = [...text.matchAll(/U\+([\da-f?]+)(?:-([\da-f]+))?/gi)].flatMap(([, first, last]) => (
    [first.replaceAll('?', '0'), last ?? first.replaceAll('?', 'f')]
  ));
  return Uint32Array.from(bounds, (digits) => parseInt(digits, 16));
}

class FontFace {
  #handle;
  /** @type {Record<string, string>} */
  #descriptors = { ...DEFAULTS };
  #failure = 'NetworkError';
  /** @type {Promise<FontFace> | undefined} */
  #loaded;

  /**
   * @param {string | symbol} family
   * @param {any} source
   * @param {Record<string, unknown>} [descriptors]
   */
  constructor(family, source, descriptors = {}) {
    if (arguments.length < 2) throw new TypeError('FontFace needs a family and a source');
    /** @type {Handle} */
    const handle = family === INTERNAL ? source : FontHandle.create();
    this.#handle = handle;
    if (family === INTERNAL) {
      const weight = [...new Set([handle.minWeight, handle.maxWeight])].join(' ');
      Object.assign(this.#descriptors, { family: handle.family, weight, style: handle.italic ? 'italic' : 'normal' });
      return;
    }
    for (const name of Object.keys(DEFAULTS)) this.#descriptors[name] = String(descriptors?.[name] ?? this.#descriptors[name]);
    this.#set('family', family);
    const isBinary = source instanceof ArrayBuffer || ArrayBuffer.isView(source);
    const sources = isBinary ? [] : [...String(source).matchAll(SOURCE)];
    for (const [, kind, double, single, bare] of sources) handle.addSource(double ?? single ?? bare, kind.toLowerCase() === 'local');
    if (sources.length) return;
    this.#failure = 'SyntaxError';
    handle.load(isBinary ? /** @type {BufferSource} */ (source) : new ArrayBuffer(0));
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  #set(name, value) {
    this.#descriptors[name] = String(value);
    const { family, weight, style, unicodeRange } = this.#descriptors;
    const weights = weight.trim().split(/\s+/).map(weightOf);
    this.#handle.describe(family.replace(/^(["'])(.*)\1$/, '$2'), Math.min(...weights), Math.max(...weights),
      style !== 'normal', unicodeRanges(unicodeRange));
  }

  async #settle() {
    while (this.status === 'unloaded' || this.status === 'loading') await FontHandle.nextChange();
    if (this.status === 'error') throw new DOMException(`The font ${this.#descriptors.family} failed to load.`, this.#failure);
    return this;
  }

  get status() { return this.#handle.status; }

  get loaded() {
    this.#loaded ??= this.#settle();
    this.#loaded.catch(() => {});
    return this.#loaded;
  }

  load() {
    this.#handle.load();
    return this.loaded;
  }

  get [Symbol.toStringTag]() { return 'FontFace'; }

  static {
    handleOf = (face) => face.#handle;
    for (const name of Object.keys(DEFAULTS)) {
      Object.defineProperty(this.prototype, name, {
        get() { return /** @type {FontFace} */ (this).#descriptors[name]; },
        set(value) { /** @type {FontFace} */ (this).#set(name, value); },
        enumerable: true,
        configurable: true,
      });
    }
  }
}

/** @param {Handle} handle */
function faceOf(handle) {
  const face = known.get(handle.id) ?? new FontFace(INTERNAL, handle);
  known.set(handle.id, face);
  return face;
}

const faces = () => FontHandle.list().filter((handle) => handle.isInSet).map(faceOf);
const loadingFaces = () => faces().filter((face) => face.status === 'loading');

/**
 * @param {string} font
 * @param {string} text
 */
function matchingFaces(font, text) {
  const [, styles, families] = SHORTHAND.exec(font) ?? [];
  if (!families) throw new DOMException(`Could not resolve '${font}' as a font.`, 'SyntaxError');
  const weight = weightOf(/\b(\d+|bold)/i.exec(styles)?.[0] ?? '');
  return FontHandle.match(families, weight, /italic|oblique/i.test(styles), text).map(faceOf);
}

class FontFaceSetLoadEvent extends Event {
  #fontfaces;

  /**
   * @param {string} type
   * @param {EventInit & { fontfaces?: FontFace[] }} [init]
   */
  constructor(type, init = {}) {
    super(type, init);
    this.#fontfaces = Object.freeze([...init.fontfaces ?? []]);
  }

  get fontfaces() { return this.#fontfaces; }
}

class FontFaceSet extends EventTarget {
  /** @type {Promise<FontFaceSet> | undefined} */
  #ready;
  #isWaiting = false;
  /** @type {Record<string, any>} */
  #handlers = {};

  /** @param {symbol} key */
  constructor(key) {
    if (key !== INTERNAL) throw new TypeError('Illegal constructor');
    super();
    this.#fireEvents().catch(() => {}); // It ends when the document does.
  }

  async #fireEvents() {
    for (const batch = new Set(); ; await FontHandle.nextChange()) {
      const loading = loadingFaces();
      if (loading.length && !batch.size) this.dispatchEvent(new FontFaceSetLoadEvent('loading'));
      for (const face of loading) batch.add(face);
      if (loading.length || !batch.size) continue;
      const withStatus = (/** @type {string} */ status) => [...batch].filter((face) => face.status === status);
      const failed = withStatus('error');
      this.dispatchEvent(new FontFaceSetLoadEvent('loadingdone', { fontfaces: withStatus('loaded') }));
      if (failed.length) this.dispatchEvent(new FontFaceSetLoadEvent('loadingerror', { fontfaces: failed }));
      batch.clear();
    }
  }

  async #settle() {
    this.#isWaiting = true;
    // Style sheets that have yet to come may bring more faces.
    if (document.readyState !== 'complete') await new Promise((resolve) => addEventListener('load', resolve, { once: true }));
    while (loadingFaces().length) await FontHandle.nextChange();
    this.#isWaiting = false;
    return this;
  }

  get ready() {
    if (!this.#ready || (!this.#isWaiting && loadingFaces().length)) this.#ready = this.#settle();
    return this.#ready;
  }

  get status() { return loadingFaces().length ? 'loading' : 'loaded'; }

  get size() { return faces().length; }

  /** @param {FontFace} face */
  has(face) { return Boolean(handleOf(face).isInSet); }

  /** @param {FontFace} face */
  add(face) {
    const handle = handleOf(face);
    if (handle.isFromCss && !handle.isInSet) {
      throw new DOMException('A face from @font-face cannot be added.', 'InvalidModificationError');
    }
    handle.isInSet = true;
    known.set(handle.id, face);
    return this;
  }

  /** @param {FontFace} face */
  delete(face) {
    const handle = handleOf(face);
    if (handle.isFromCss) return false;
    handle.isInSet = false;
    return known.delete(handle.id);
  }

  clear() { for (const face of faces()) this.delete(face); }

  /** @param {string} font */
  check(font, text = ' ') { return matchingFaces(font, text).every((face) => face.status === 'loaded'); }

  /** @param {string} font */
  async load(font, text = ' ') { return Promise.all(matchingFaces(font, text).map((face) => face.load())); }

  /**
   * @param {(face: FontFace, key: FontFace, set: FontFaceSet) => void} visit
   * @param {unknown} [self]
   */
  forEach(visit, self) { for (const face of faces()) visit.call(self, face, face, this); }

  entries() { return new Set(faces()).entries(); }

  keys() { return this.values(); }

  values() { return new Set(faces()).values(); }

  [Symbol.iterator]() { return this.values(); }

  get [Symbol.toStringTag]() { return 'FontFaceSet'; }

  static {
    for (const type of ['loading', 'loadingdone', 'loadingerror']) {
      Object.defineProperty(this.prototype, `on${type}`, {
        get() { return /** @type {FontFaceSet} */ (this).#handlers[type] ?? null; },
        set(handler) {
          const handlers = /** @type {FontFaceSet} */ (this).#handlers;
          if (!(type in handlers)) this.addEventListener(type, (/** @type {Event} */ event) => handlers[type]?.call(this, event));
          handlers[type] = typeof handler === 'function' ? handler : null;
        },
        enumerable: true,
        configurable: true,
      });
    }
  }
}

/** @type {FontFaceSet | undefined} */
let fonts;

module.exports = { FontFace, FontFaceSet, FontFaceSetLoadEvent, documentFonts: () => (fonts ??= new FontFaceSet(INTERNAL)) };
