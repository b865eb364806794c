// What Intl's constructors share: reading options, remembering ICU objects, and turning fields into parts.
const ICU = require('ICU');

/**
 * @typedef {Record<string, any>} Options
 * @typedef {{ type: string, value: string, source?: string, unit?: string }} Part
 * @typedef {[string, ...number[]]} Fields The text, then the category, field, start and end of each span.
 */

const MAX_REMEMBERED = 256;
const WIDTHS = ['long', 'short', 'narrow'];
// ICU's categories for the two halves of a range.
const RANGE_SPANS = [0x1002, 0x1005];

/**
 * @param {unknown} options
 * @returns {Options}
 */
function toOptions(options) {
  if (options === null) throw new TypeError('Options must not be null');
  return options === undefined ? Object.create(null) : Object(options);
}

/**
 * @param {Options} options
 * @param {string} name
 * @param {string[] | RegExp} allowed
 * @param {string} [fallback]
 * @returns {any}
 */
function stringOption(options, name, allowed, fallback) {
  const given = options[name];
  if (given === undefined) return fallback;
  const value = `${given}`;
  if (Array.isArray(allowed) ? allowed.includes(value) : allowed.test(value)) return value;
  throw new RangeError(`Value ${value} out of range for Intl options property ${name}`);
}

/**
 * @param {Options} options
 * @param {string} name
 */
function booleanOption(options, name) {
  const given = options[name];
  return given === undefined ? undefined : Boolean(given);
}

/**
 * @param {Options} options
 * @param {string} name
 * @param {number} minimum
 * @param {number} maximum
 */
function numberOption(options, name, minimum, maximum) {
  const given = options[name];
  if (given === undefined) return undefined;
  const value = Number(given);
  if (value >= minimum && value <= maximum) return Math.floor(value);
  throw new RangeError(`${name} value is out of range.`);
}

/**
 * ICU's objects are slow to open, and pages ask for the same few again and again.
 * @template T
 * @param {(...keys: any[]) => T} make
 * @returns {(...keys: (string | number | boolean | null | undefined)[]) => T}
 */
function remembered(make) {
  const known = new Map();
  return (...keys) => {
    const key = keys.length === 1 ? keys[0] : keys.join('\n');
    let value = known.get(key);
    if (value === undefined) {
      if (known.size === MAX_REMEMBERED) known.clear();
      known.set(key, (value = make(...keys)));
    }
    return value;
  };
}

/**
 * A key for arguments that are plain data, and so always mean the same; otherwise undefined.
 * @param {unknown} locales
 * @param {any} options
 */
function keyOf(locales, options) {
  if (locales !== undefined && typeof locales !== 'string') return undefined;
  let key = `${ICU.localeOverride()} ${ICU.zoneSetting()} ${locales?.length} ${locales}`;
  if (options === undefined) return key;
  if (options === null || Object.getPrototypeOf(options) !== Object.prototype) return undefined;
  for (const name of Object.getOwnPropertyNames(options)) {
    const value = options[name];
    if (typeof value === 'symbol' || Object(value) === value) return undefined;
    key += `\n${name} ${typeof value} ${value}`;
  }
  return key;
}

/**
 * The same for what is worked out from a locale and options: pages make a formatter for each value that they format.
 * @template T
 * @param {(locales: unknown, options: unknown) => T} make
 * @returns {(locales: unknown, options: unknown) => T}
 */
function rememberedByLocale(make) {
  const slotFor = remembered(() => /** @type {{ value?: T }} */ ({}));
  return (locales, options) => {
    const key = keyOf(locales, options);
    return key === undefined ? make(locales, options) : (slotFor(key).value ??= make(locales, options));
  };
}

/** @param {Options} options */
const withoutUndefined = (options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/**
 * Each stretch of the text takes the type of the innermost field that covers it.
 * @param {Fields} fields
 * @param {(category: number, field: number, text: string) => string | undefined} typeOf
 * @param {boolean} [isRange]
 */
function toParts([text, ...numbers], typeOf, isRange) {
  /** @type {number[][]} */
  const spans = [];
  for (let i = 0; i < numbers.length; i += 4) spans.push(numbers.slice(i, i + 4));
  spans.sort((a, b) => b[3] - b[2] - (a[3] - a[2]));
  const owners = new Array(text.length).fill(undefined);
  const sources = new Array(text.length).fill('shared');
  for (const [category, field, start, end] of spans) {
    const type = typeOf(category, field, text.slice(start, end));
    if (RANGE_SPANS.includes(category)) sources.fill(field ? 'endRange' : 'startRange', start, end);
    else if (type) owners.fill({ type }, start, end);
  }

  /** @type {Part[]} */
  const parts = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (end < text.length && owners[end] === owners[start] && sources[end] === sources[start]) continue;
    const part = { type: owners[start]?.type ?? 'literal', value: text.slice(start, end) };
    parts.push(isRange ? { ...part, source: sources[start] } : part);
    start = end;
  }
  return parts;
}

/** @param {Part[]} parts */
const joinParts = (parts) => parts.map((part) => part.value).join('');

module.exports = {
  WIDTHS, toOptions, stringOption, booleanOption, numberOption, remembered, rememberedByLocale, withoutUndefined,
  toParts, joinParts,
};
