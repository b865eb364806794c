// Language tags, Intl.Locale, and the choice of a locale: https://tc39.es/ecma402/#locale-and-parameter-negotiation
const ICU = require('ICU');
const { toOptions, stringOption, booleanOption, remembered } = require('./common.js');

/** @typedef {Record<string, string | undefined>} Keywords */

const LANGUAGE = /^(?:[a-z]{2,3}|[a-z]{5,8})$/i;
const SCRIPT = /^[a-z]{4}$/i;
const REGION = /^(?:[a-z]{2}|\d{3})$/i;
const TYPE = /^[a-z\d]{3,8}(?:-[a-z\d]{3,8})*$/i;
const TAG = new RegExp(
  String.raw`^([a-z]{2,3}|[a-z]{5,8})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?((?:-(?:[a-z\d]{5,8}|\d[a-z\d]{3}))*)` +
    String.raw`((?:-[a-wyz\d](?:-[a-z\d]{2,8})+)*)(-x(?:-[a-z\d]{1,8})+)?$`,
  'i',
);
const HOUR_CYCLES = ['h11', 'h12', 'h23', 'h24'];
const CASE_FIRSTS = ['upper', 'lower', 'false'];
const ZONES_OF_PLACES = 2;

/** @param {string} tag */
function parseTag(tag) {
  const match = TAG.exec(tag);
  if (!match) throw new RangeError(`Invalid language tag: ${tag}`);
  const [, language, script, region, variants, extensions, privateUse = ''] = match;
  const unicode = /-u((?:-[a-z\d]{2,8})+)/.exec(extensions);
  /** @type {Keywords} */
  const keywords = {};
  for (const [, key, type] of unicode?.[1].matchAll(/-([a-z\d]{2})\b((?:-[a-z\d]{3,8})*)/g) ?? [])
    keywords[key] ??= type.slice(1);
  const rest = (unicode ? extensions.replace(unicode[0], '') : extensions) + privateUse;
  return { language, script, region, variants, keywords, rest };
}

/** @param {ReturnType<typeof parseTag>} parts */
const baseNameOf = ({ language, script, region, variants }) =>
  [language, script, region].filter(Boolean).join('-') + variants;

/**
 * @param {string} base
 * @param {Keywords} keywords
 */
function withKeywords(base, keywords) {
  const keys = Object.keys(keywords).filter((key) => keywords[key] !== undefined);
  const subtags = keys.sort().map((key) => (keywords[key] && keywords[key] !== 'true' ? `${key}-${keywords[key]}` : key));
  return subtags.length ? `${base}-u-${subtags.join('-')}` : base;
}

/** @type {(tag: string) => string} */
const canonicalTag = remembered((tag) => {
  parseTag(tag);
  return ICU.canonicalTag(tag).replace(/(-u(?:-\w{2,8})*?-\w{2})-(?:true|yes)\b/, '$1');
});

/** @param {any} locales */
function canonicalLocales(locales) {
  if (locales === undefined) return [];
  if (typeof locales === 'string' || locales instanceof Locale) return [canonicalTag(`${locales}`)];
  if (locales === null) throw new TypeError('Incorrect locale information provided');
  const tags = new Set();
  Array.prototype.forEach.call(locales, (/** @type {unknown} */ item) => {
    if (typeof item !== 'string' && Object(item) !== item) throw new TypeError('Language ID should be string or object.');
    tags.add(canonicalTag(`${item}`));
  });
  return /** @type {string[]} */ ([...tags]);
}

/** The longest start of the tag that ICU has data for, or '', and the tag's keywords. */
const lookUp = remembered((/** @type {string} */ tag) => {
  const parts = parseTag(tag);
  let base = baseNameOf(parts);
  while (base && !ICU.isAvailable(base)) base = base.replace(/-?[^-]+$/, '');
  return { base, keywords: parts.keywords };
});

const defaultLocaleUnder = remembered((/** @type {string | null} */ override) => {
  const language = override ?? /** @type {any} */ (globalThis).navigator?.language;
  return (typeof language === 'string' && TAG.test(language) && lookUp(canonicalTag(language)).base) || 'en-US';
});

const defaultLocale = () => defaultLocaleUnder(ICU.localeOverride());

/** @type {(key: string, locale: string | null) => string[]} */
const keywordValues = remembered(ICU.keywordValues);

/** @param {string | null} locale */
const collationsOf = (locale) => keywordValues('co', locale).filter((name) => name !== 'standard' && name !== 'search');

/**
 * @param {string} key
 * @param {string} base
 */
function valuesFor(key, base) {
  if (key === 'hc') return HOUR_CYCLES;
  if (key === 'kf') return CASE_FIRSTS;
  if (key === 'kn') return ['true', 'false'];
  return key === 'co' ? collationsOf(base) : keywordValues(key, null);
}

/**
 * Chooses a locale. `locale` is the tag to report, and `keywords` are those in force.
 * @param {string[]} requested
 * @param {Record<string, string | null | undefined>} [options] A value for each keyword that matters; null turns it off.
 */
function resolveLocale(requested, options = {}) {
  const { base, keywords: tagged } = requested.map((tag) => lookUp(tag)).find((each) => each.base) ?? lookUp(defaultLocale());
  /** @type {Keywords} */
  const keywords = {};
  /** @type {Keywords} */
  const reported = {};
  for (const [key, option] of Object.entries(options)) {
    const fromTag = tagged[key] === '' ? 'true' : tagged[key];
    if (option === null || (option ?? fromTag) === undefined) continue;
    keywords[key] = [option?.toLowerCase(), fromTag].find((value) => value && valuesFor(key, base).includes(value));
    if (keywords[key] === fromTag) reported[key] = fromTag;
  }
  return { base, keywords, locale: withKeywords(base, reported) };
}

/** @param {unknown} locales */
const supportedLocalesOf = (locales) => canonicalLocales(locales).filter((tag) => lookUp(tag).base);

/** @type {(locale: string) => unknown} */
const patternGenerator = remembered(ICU.openPatternGenerator);

/** @param {string} pattern */
const withoutLiterals = (pattern) => pattern.replace(/'[^']*'/g, '');

/** @param {string} pattern */
const hourCycleOf = (pattern) => HOUR_CYCLES['KhHk'.indexOf(/[KhHk]/.exec(withoutLiterals(pattern))?.[0] ?? '?')];

const defaultHourCycle = remembered((/** @type {string} */ locale) => hourCycleOf(ICU.bestPattern(patternGenerator(locale), 'j')));

class Locale {
  #tag;
  #parts;

  /**
   * @param {unknown} tag
   * @param {unknown} [given]
   */
  constructor(tag, given = undefined) {
    if (typeof tag !== 'string' && Object(tag) !== tag) throw new TypeError('A locale needs a string or an Intl.Locale');
    const options = toOptions(given);
    const parts = parseTag(canonicalTag(`${tag}`));
    parts.language = stringOption(options, 'language', LANGUAGE, parts.language);
    parts.script = stringOption(options, 'script', SCRIPT, parts.script);
    parts.region = stringOption(options, 'region', REGION, parts.region);
    const { keywords } = parts;
    keywords.ca = stringOption(options, 'calendar', TYPE, keywords.ca);
    keywords.co = stringOption(options, 'collation', TYPE, keywords.co);
    keywords.hc = stringOption(options, 'hourCycle', HOUR_CYCLES, keywords.hc);
    keywords.kf = stringOption(options, 'caseFirst', CASE_FIRSTS, keywords.kf);
    keywords.kn = booleanOption(options, 'numeric')?.toString() ?? keywords.kn;
    keywords.nu = stringOption(options, 'numberingSystem', TYPE, keywords.nu);
    this.#tag = canonicalTag(withKeywords(baseNameOf(parts), keywords) + parts.rest);
    this.#parts = parseTag(this.#tag);
  }

  get baseName() { return baseNameOf(this.#parts); }
  get language() { return this.#parts.language; }
  get script() { return this.#parts.script; }
  get region() { return this.#parts.region; }
  get calendar() { return this.#parts.keywords.ca; }
  get collation() { return this.#parts.keywords.co; }
  get hourCycle() { return this.#parts.keywords.hc; }
  get caseFirst() { return this.#parts.keywords.kf; }
  get numeric() { return this.#parts.keywords.kn === ''; }
  get numberingSystem() { return this.#parts.keywords.nu; }

  toString() { return this.#tag; }
  maximize() { return new Locale(ICU.likelySubtags(this.#tag, true)); }
  minimize() { return new Locale(ICU.likelySubtags(ICU.likelySubtags(this.#tag, true), false)); }

  getCalendars() { return this.calendar ? [this.calendar] : [...keywordValues('ca', this.#tag)]; }
  getCollations() { return this.collation ? [this.collation] : collationsOf(this.#tag).sort(); }
  getHourCycles() { return [this.hourCycle ?? defaultHourCycle(this.baseName)]; }
  getNumberingSystems() { return [...keywordValues('nu', this.#tag)]; }
  getTimeZones() { return this.region && ICU.zones(ZONES_OF_PLACES, this.region).sort(); }
  getTextInfo() { return { direction: ICU.isRightToLeft(this.#tag) ? 'rtl' : 'ltr' }; }

  getWeekInfo() {
    const [firstDay, ...weekend] = ICU.weekDays(this.#tag);
    return { firstDay, weekend: weekend.sort() };
  }
}

module.exports = {
  SCRIPT, REGION, TYPE, HOUR_CYCLES, CASE_FIRSTS, ZONES_OF_PLACES, Locale, canonicalTag, canonicalLocales, defaultLocale,
  resolveLocale, supportedLocalesOf, withKeywords, keywordValues, collationsOf, patternGenerator, withoutLiterals,
  hourCycleOf, defaultHourCycle,
};
