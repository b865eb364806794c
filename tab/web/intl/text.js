// Intl.Collator, ListFormat, Segmenter and DisplayNames, and the locale methods of strings and arrays.
const ICU = require('ICU');
const common = require('./common.js');
const locales = require('./locales.js');

const { WIDTHS, toOptions, stringOption, booleanOption, remembered, withoutUndefined, toParts } = common;
const { TYPE, canonicalLocales, resolveLocale, withKeywords } = locales;

const STRENGTHS = /** @type {Record<string, string>} */ ({ base: 'level1', accent: 'level2', case: 'level1', variant: 'level3' });
// Each in the order of ICU's enumeration.
const LIST_TYPES = ['conjunction', 'disjunction', 'unit'];
const BREAK_TYPES = ['grapheme', 'word', 'line', 'sentence'];
const DATE_FIELDS = ['era', 'year', 'quarter', 'month', 'weekOfYear', '', 'weekday', '', '', 'day', 'dayPeriod', 'hour', 'minute', 'second', '', 'timeZoneName'];
const CURRENCY_STYLES = ['short', 'long', 'narrow'];
const LIST_CATEGORY = 3;
const LIST_ELEMENT = 1;

const openCollator = remembered(ICU.openCollator);
const openListFormat = remembered(ICU.openListFormat);

class Collator {
  #resolved;
  #handle;
  /** @type {((a: unknown, b: unknown) => number) | undefined} */
  #compare;

  /**
   * @param {unknown} [requested]
   * @param {unknown} [given]
   */
  constructor(requested = undefined, given = undefined) {
    const options = toOptions(given);
    const usage = stringOption(options, 'usage', ['sort', 'search'], 'sort');
    const { base, locale, keywords } = resolveLocale(canonicalLocales(requested), {
      co: stringOption(options, 'collation', TYPE),
      kn: booleanOption(options, 'numeric')?.toString(),
      kf: stringOption(options, 'caseFirst', locales.CASE_FIRSTS),
    });
    const sensitivity = stringOption(options, 'sensitivity', Object.keys(STRENGTHS), 'variant');
    const ignorePunctuation = booleanOption(options, 'ignorePunctuation') ?? /^th\b/.test(base);
    this.#resolved = {
      locale, usage, sensitivity, ignorePunctuation,
      collation: keywords.co ?? 'default', numeric: keywords.kn === 'true', caseFirst: keywords.kf ?? 'false',
    };
    this.#handle = openCollator(withKeywords(base, {
      ...keywords,
      co: usage === 'search' ? usage : keywords.co,
      ks: STRENGTHS[sensitivity],
      kc: `${sensitivity === 'case'}`,
      ka: ignorePunctuation ? 'shifted' : 'noignore',
      kk: 'true',
    }));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }

  get compare() {
    return (this.#compare ??= (a, b) => ICU.compare(this.#handle, a, b));
  }
}

class ListFormat {
  #resolved;
  #handle;

  /**
   * @param {unknown} [requested]
   * @param {unknown} [given]
   */
  constructor(requested = undefined, given = undefined) {
    const { locale } = resolveLocale(canonicalLocales(requested));
    const options = toOptions(given);
    const type = stringOption(options, 'type', LIST_TYPES, 'conjunction');
    const style = stringOption(options, 'style', WIDTHS, 'long');
    this.#resolved = { locale, type, style };
    this.#handle = openListFormat(locale, LIST_TYPES.indexOf(type), WIDTHS.indexOf(style));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }

  /** @param {unknown} list */
  format(list) {
    return ICU.formatList(this.#handle, list ?? [], false);
  }

  /** @param {unknown} list */
  formatToParts(list) {
    return toParts(ICU.formatList(this.#handle, list ?? [], true), (category, field) =>
      category === LIST_CATEGORY && field === LIST_ELEMENT ? 'element' : undefined);
  }
}

class Segments {
  #input;
  #ends;
  #isWords;

  /**
   * @param {string} input
   * @param {number[]} ends Negative for a segment that is like a word.
   * @param {boolean} isWords
   */
  constructor(input, ends, isWords) {
    this.#input = input;
    this.#ends = ends;
    this.#isWords = isWords;
  }

  /** @param {number} position */
  #at(position) {
    const index = Math.abs(this.#ends[position - 1] ?? 0);
    const end = this.#ends[position];
    const segment = { segment: this.#input.slice(index, Math.abs(end)), index, input: this.#input };
    return this.#isWords ? { ...segment, isWordLike: end < 0 } : segment;
  }

  /** @param {any} given */
  containing(given) {
    const index = Math.trunc(+given) || 0;
    if (index < 0 || index >= this.#input.length) return undefined;
    let low = 0;
    for (let high = this.#ends.length - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (Math.abs(this.#ends[middle]) > index) high = middle;
      else low = middle + 1;
    }
    return this.#at(low);
  }

  *[Symbol.iterator]() {
    for (let position = 0; position < this.#ends.length; position++) yield this.#at(position);
  }
}

class Segmenter {
  #resolved;

  /**
   * @param {unknown} [requested]
   * @param {unknown} [options]
   */
  constructor(requested = undefined, options = undefined) {
    const { locale } = resolveLocale(canonicalLocales(requested));
    this.#resolved = { locale, granularity: stringOption(toOptions(options), 'granularity', ['grapheme', 'word', 'sentence'], 'grapheme') };
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }

  /** @param {unknown} text */
  segment(text) {
    const { locale, granularity } = this.#resolved;
    const input = `${text}`;
    return new Segments(input, ICU.segment(locale, BREAK_TYPES.indexOf(granularity), input), granularity === 'word');
  }
}

/** What makes a code of each type canonical; false if it is not one. */
const CODE_READERS = /** @type {Record<string, (code: string) => string | false>} */ ({
  language: (code) => locales.canonicalTag(code),
  region: (code) => locales.REGION.test(code) && code.toUpperCase(),
  script: (code) => locales.SCRIPT.test(code) && code[0].toUpperCase() + code.slice(1).toLowerCase(),
  currency: (code) => /^[a-z]{3}$/i.test(code) && code.toUpperCase(),
  calendar: (code) => TYPE.test(code) && code.toLowerCase(),
  dateTimeField: (code) => DATE_FIELDS.includes(code) && code,
});

class DisplayNames {
  #resolved;

  /**
   * @param {unknown} requested
   * @param {unknown} given
   */
  constructor(requested, given) {
    const { locale } = resolveLocale(canonicalLocales(requested));
    const options = toOptions(given);
    const style = stringOption(options, 'style', WIDTHS, 'long');
    const type = stringOption(options, 'type', Object.keys(CODE_READERS));
    if (!type) throw new TypeError('Intl.DisplayNames needs a type');
    const fallback = stringOption(options, 'fallback', ['code', 'none'], 'code');
    const languageDisplay = stringOption(options, 'languageDisplay', ['dialect', 'standard'], 'dialect');
    this.#resolved = { locale, style, type, fallback, languageDisplay: type === 'language' ? languageDisplay : undefined };
  }

  resolvedOptions() {
    return withoutUndefined(this.#resolved);
  }

  /** @param {string} code */
  #nameOf(code) {
    const { locale, style, type, languageDisplay } = this.#resolved;
    if (type === 'currency') return ICU.currencyName(locale, code, CURRENCY_STYLES.indexOf(style));
    if (type === 'dateTimeField')
      return ICU.dateFieldName(locales.patternGenerator(locale), DATE_FIELDS.indexOf(code), WIDTHS.indexOf(style));
    return ICU.displayName(locale, type, code === 'gregory' ? 'gregorian' : code, style !== 'long', languageDisplay === 'dialect');
  }

  /** @param {unknown} given */
  of(given) {
    const code = CODE_READERS[this.#resolved.type](`${given}`);
    if (!code) throw new RangeError(`Invalid ${this.#resolved.type} code: ${given}`);
    return this.#nameOf(code) ?? (this.#resolved.fallback === 'code' ? code : undefined);
  }
}

/** @param {unknown} self */
function toText(self) {
  if (self === undefined || self === null) throw new TypeError('This method cannot be called on null or undefined');
  return `${self}`;
}

const compareFor = common.rememberedByLocale((requested, options) => new Collator(requested, options).compare);

/**
 * @param {unknown} self
 * @param {unknown} other
 * @param {unknown} requested
 * @param {unknown} options
 */
const localeCompare = (self, other, requested, options) => compareFor(requested, options)(toText(self), other);

/** @param {boolean} toUpper */
const caseMethod = (toUpper) => (/** @type {unknown} */ self, /** @type {unknown} */ requested) =>
  ICU.changeCase(canonicalLocales(requested)[0] ?? locales.defaultLocale(), toText(self), toUpper);

/**
 * @param {ArrayLike<any>} self
 * @param {unknown} requested
 * @param {unknown} options
 */
const arrayToLocaleString = (self, requested, options) =>
  Array.from({ length: self.length }, (_, index) => self[index]?.toLocaleString(requested, options) ?? '').join(',');

module.exports = {
  Collator, ListFormat, Segmenter, DisplayNames, localeCompare, arrayToLocaleString,
  toLocaleUpperCase: caseMethod(true),
  toLocaleLowerCase: caseMethod(false),
};
