// Intl.DateTimeFormat, and Date's toLocale… methods. Their options become an ICU date pattern.
const ICU = require('ICU');
const common = require('./common.js');
const locales = require('./locales.js');

const { WIDTHS, toOptions, stringOption, booleanOption, numberOption, remembered, withoutUndefined, toParts, joinParts } = common;
const { TYPE, HOUR_CYCLES, withKeywords, keywordValues, patternGenerator, withoutLiterals, hourCycleOf } = locales;

/** @typedef {import('./common.js').Options} Options */

// Each component's values with their letters in a skeleton. An `h` stands for the letter of any hour cycle.
const COMPONENTS = /** @type {Record<string, Record<string, string>>} */ ({
  weekday: { narrow: 'EEEEE', long: 'EEEE', short: 'E' },
  era: { narrow: 'GGGGG', long: 'GGGG', short: 'G' },
  year: { '2-digit': 'yy', numeric: 'y' },
  month: { narrow: 'MMMMM', long: 'MMMM', short: 'MMM', '2-digit': 'MM', numeric: 'M' },
  day: { '2-digit': 'dd', numeric: 'd' },
  dayPeriod: { narrow: 'BBBBB', long: 'BBBB', short: 'B' },
  hour: { '2-digit': 'hh', numeric: 'h' },
  minute: { '2-digit': 'mm', numeric: 'm' },
  second: { '2-digit': 'ss', numeric: 's' },
  fractionalSecondDigits: { 1: 'S', 2: 'SS', 3: 'SSS' },
  timeZoneName: { long: 'zzzz', short: 'z', longOffset: 'OOOO', shortOffset: 'O', longGeneric: 'vvvv', shortGeneric: 'v' },
});
// Letters of a pattern that say the same as one of those.
const SYNONYMS = /** @type {Record<string, string>} */ ({ c: 'E', e: 'E', L: 'M', b: 'B', H: 'h', k: 'h', K: 'h', r: 'y', U: 'y' });
const DATE_COMPONENTS = ['weekday', 'year', 'month', 'day'];
const TIME_COMPONENTS = ['dayPeriod', 'hour', 'minute', 'second', 'fractionalSecondDigits'];
const DEFAULT_COMPONENTS = { date: ['year', 'month', 'day'], time: ['hour', 'minute', 'second'] };
// By UDateFormatStyle.
const STYLES = ['full', 'long', 'medium', 'short'];

const DATE_CATEGORY = 1;
// UDateFormatField values.
const PART_FIELDS = Object.entries({
  era: [0], year: [1, 20], month: [2, 26], day: [3], hour: [4, 5, 15, 16], minute: [6], second: [7], fractionalSecond: [8],
  weekday: [9, 19, 25], dayPeriod: [14, 35, 36], timeZoneName: [17, 23, 24, 29, 31, 32, 33], yearName: [30], relatedYear: [34],
});
const ALL_ZONES = 0;
const MAX_TIME_MS = 8.64e15;

const { getTime } = Date.prototype;
const openDateFormat = remembered(ICU.openDateFormat);
const openIntervalFormat = remembered(ICU.openIntervalFormat);

const canonicalZone = remembered((/** @type {string} */ name) => {
  const offset = /^([+-](?:[01]\d|2[0-3])):?([0-5]\d)?$/.exec(name);
  if (offset) return `${offset[1]}:${offset[2] ?? '00'}`;
  const respelt = () => ICU.zones(ALL_ZONES, null).find((/** @type {string} */ zone) => zone.toLowerCase() === name.toLowerCase());
  const zone = ICU.canonicalZone(name) ?? ICU.canonicalZone(respelt() ?? '');
  if (!zone) throw new RangeError(`Invalid time zone specified: ${name}`);
  return zone === 'Etc/UTC' || zone === 'Etc/GMT' ? 'UTC' : zone;
});

const zoneUnder = remembered(() => canonicalZone(ICU.canonicalZone(ICU.hostZone()) ?? 'UTC'));

/**
 * @param {string} pattern
 * @param {string} hourCycle
 */
const withHourCycle = (pattern, hourCycle) =>
  pattern.replace(/'[^']*'|[KhHk]/g, (text) => (text.length > 1 ? text : 'KhHk'[HOUR_CYCLES.indexOf(hourCycle)]));

/** @param {string} pattern */
const skeletonOf = (pattern) => withoutLiterals(pattern).replace(/[^A-Za-z]|a/g, '');

const patternForSkeleton = remembered((tag, skeleton, hourCycle) =>
  withHourCycle(ICU.bestPattern(patternGenerator(tag), withHourCycle(skeleton, hourCycle)), hourCycle));

const patternForStyles = remembered((tag, dateStyle, timeStyle, hourCycle) => {
  const pattern = ICU.stylePattern(tag, STYLES.indexOf(dateStyle), STYLES.indexOf(timeStyle));
  if (!timeStyle || hourCycleOf(pattern) === hourCycle) return /** @type {string} */ (pattern);
  return patternForSkeleton(tag, skeletonOf(pattern).replace(/[bB]/g, ''), hourCycle);
});

/** @param {string} pattern */
function componentsOf(pattern) {
  const runs = [...withoutLiterals(pattern).matchAll(/([A-Za-z])\1*/g)].map(([run, letter]) =>
    (SYNONYMS[letter] ?? letter).repeat(run.length).replace(/^([EGB])\1{1,2}$/, '$1').replace(/^y{3,}$/, 'y'));
  /** @type {Options} */
  const components = {};
  for (const [name, values] of Object.entries(COMPONENTS)) {
    const value = Object.keys(values).find((each) => runs.includes(values[each]));
    components[name] = value && name === 'fractionalSecondDigits' ? Number(value) : value;
  }
  return components;
}

/**
 * @param {Options} options
 * @param {string} required Which kind of component makes the defaults needless: 'date', 'time' or 'any'.
 * @param {('date' | 'time')[]} defaults
 */
function readComponents(options, required, defaults) {
  /** @type {Options} */
  const components = {};
  for (const name in COMPONENTS) {
    if (options[name] === undefined) continue;
    components[name] = name === 'fractionalSecondDigits'
      ? numberOption(options, name, 1, 3)
      : stringOption(options, name, name === 'dayPeriod' ? WIDTHS : Object.keys(COMPONENTS[name]));
  }
  const dateStyle = stringOption(options, 'dateStyle', STYLES);
  const timeStyle = stringOption(options, 'timeStyle', STYLES);
  if (dateStyle || timeStyle) {
    const [clash] = Object.keys(components);
    if (clash) throw new TypeError(`Can't set option ${clash} when ${dateStyle ? 'dateStyle' : 'timeStyle'} is used`);
    if (required === 'date' ? timeStyle : required === 'time' && dateStyle)
      throw new TypeError(`Invalid option : ${required === 'date' ? 'timeStyle' : 'dateStyle'}`);
    return { dateStyle, timeStyle };
  }
  const wanted = [...(required === 'time' ? [] : DATE_COMPONENTS), ...(required === 'date' ? [] : TIME_COMPONENTS)];
  if (!wanted.some((name) => name in components))
    for (const kind of defaults) for (const name of DEFAULT_COMPONENTS[kind]) components[name] = 'numeric';
  return { skeleton: Object.keys(components).map((name) => COMPONENTS[name][components[name]]).join('') };
}

/**
 * https://tc39.es/ecma402/#sec-createdatetimeformat
 * @param {unknown} requested
 * @param {unknown} given
 * @param {string} required
 * @param {('date' | 'time')[]} defaults
 */
function createFormat(requested, given, required, defaults) {
  const options = toOptions(given);
  const hour12 = booleanOption(options, 'hour12');
  const hc = stringOption(options, 'hourCycle', HOUR_CYCLES);
  const { base, locale, keywords } = locales.resolveLocale(locales.canonicalLocales(requested), {
    ca: stringOption(options, 'calendar', TYPE),
    nu: stringOption(options, 'numberingSystem', TYPE),
    hc: hour12 === undefined ? hc : null,
  });
  const tag = withKeywords(base, { ca: keywords.ca, nu: keywords.nu });
  const timeZone = options.timeZone === undefined ? zoneUnder(ICU.zoneSetting()) : canonicalZone(`${options.timeZone}`);
  const { skeleton, dateStyle, timeStyle } = readComponents(options, required, defaults);
  const twelveHours = base.startsWith('ja') ? 'h11' : 'h12';
  const hourCycle = hour12 === undefined ? (keywords.hc ?? locales.defaultHourCycle(base)) : hour12 ? twelveHours : 'h23';
  const pattern = skeleton ? patternForSkeleton(tag, skeleton, hourCycle) : patternForStyles(tag, dateStyle, timeStyle, hourCycle);
  const zone = /^[+-]/.test(timeZone) ? `GMT${timeZone}` : timeZone;
  // Like Chromium, this undoes the narrow space before AM and PM, which breaks pages that parse the result.
  const handle = openDateFormat(tag, pattern.replaceAll('\u202f', ' '), zone);
  return { base, locale, keywords, tag, timeZone, zone, dateStyle, timeStyle, pattern, handle };
}

/** @param {any} date */
function toTime(date) {
  const time = date === undefined ? Date.now() : +date;
  if (!(Math.abs(time) <= MAX_TIME_MS)) throw new RangeError('Invalid time value');
  return Math.trunc(time);
}

/**
 * @param {number} category
 * @param {number} field
 */
const datePartType = (category, field) =>
  category === DATE_CATEGORY ? PART_FIELDS.find(([, fields]) => fields.includes(field))?.[0] : undefined;

const dateFormatFor = common.rememberedByLocale((requested, options) => createFormat(requested, options, 'any', ['date']));

class DateTimeFormat {
  #state;
  /** @type {((date?: unknown) => string) | undefined} */
  #format;

  /**
   * @param {unknown} [requested]
   * @param {unknown} [options]
   */
  constructor(requested = undefined, options = undefined) {
    this.#state = dateFormatFor(requested, options);
  }

  resolvedOptions() {
    const { base, locale, keywords, timeZone, dateStyle, timeStyle, pattern } = this.#state;
    const hourCycle = hourCycleOf(pattern);
    return withoutUndefined({
      locale,
      calendar: keywords.ca ?? keywordValues('ca', base)[0],
      numberingSystem: keywords.nu ?? keywordValues('nu', base)[0],
      timeZone,
      hourCycle,
      hour12: hourCycle && HOUR_CYCLES.indexOf(hourCycle) < 2,
      ...(dateStyle || timeStyle ? { dateStyle, timeStyle } : componentsOf(pattern)),
    });
  }

  get format() {
    return (this.#format ??= (date) => ICU.formatDate(this.#state.handle, toTime(date), false));
  }

  /** @param {unknown} date */
  formatToParts(date) {
    return toParts(ICU.formatDate(this.#state.handle, toTime(date), true), datePartType);
  }

  /**
   * @param {unknown} start
   * @param {unknown} end
   */
  formatRange(start, end) {
    return joinParts(this.formatRangeToParts(start, end));
  }

  /**
   * @param {unknown} start
   * @param {unknown} end
   */
  formatRangeToParts(start, end) {
    if (start === undefined || end === undefined) throw new TypeError('A range needs a start and an end');
    const { base, keywords, pattern, zone } = this.#state;
    const handle = openIntervalFormat(withKeywords(base, { ...keywords, hc: hourCycleOf(pattern) }), skeletonOf(pattern), zone);
    const fields = ICU.formatInterval(handle, toTime(start), toTime(end));
    fields[0] = fields[0].replace(/[\u202f\u2009]/g, ' ');
    const parts = toParts(fields, datePartType, true);
    if (parts.some((part) => part.source !== 'shared')) return parts;
    return this.formatToParts(start).map((part) => ({ ...part, source: 'shared' }));
  }
}

/**
 * @param {string} required
 * @param {('date' | 'time')[]} defaults
 */
function localeMethod(required, defaults) {
  const formatFor = common.rememberedByLocale((requested, options) => createFormat(requested, options, required, defaults));
  return (/** @type {Date} */ date, /** @type {unknown} */ requested, /** @type {unknown} */ options) => {
    const time = getTime.call(date);
    return Number.isNaN(time) ? 'Invalid Date' : ICU.formatDate(formatFor(requested, options).handle, time, false);
  };
}

module.exports = {
  DateTimeFormat,
  toLocaleString: localeMethod('any', ['date', 'time']),
  toLocaleDateString: localeMethod('date', ['date']),
  toLocaleTimeString: localeMethod('time', ['time']),
};
