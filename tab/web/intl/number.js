// Intl.NumberFormat, PluralRules and RelativeTimeFormat. Their options become an ICU number skeleton.
const ICU = require('ICU');
const common = require('./common.js');
const { TYPE, canonicalLocales, resolveLocale, withKeywords, keywordValues } = require('./locales.js');

const { WIDTHS, toOptions, stringOption, numberOption, remembered, withoutUndefined, toParts, joinParts } = common;

/** @typedef {import('./common.js').Options} Options */

const UNITS = `acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon gigabit gigabyte gram
  hectare hour inch kilobit kilobyte kilogram kilometer liter megabit megabyte meter microsecond mile mile-scandinavian
  milliliter millimeter millisecond minute month nanosecond ounce percent petabyte pound second stone terabit terabyte
  week yard year`.split(/\s+/);
const INCREMENTS = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];

// Each maps an option's values to their words in a skeleton.
const ROUNDING_MODES = /** @type {Options} */ ({
  ceil: 'ceiling', floor: 'floor', expand: 'up', trunc: 'down', halfCeil: 'half-ceiling', halfFloor: 'half-floor',
  halfExpand: 'half-up', halfTrunc: 'half-down', halfEven: 'half-even',
});
const UNIT_WIDTHS = /** @type {Options} */ ({
  code: 'iso-code', symbol: 'short', narrowSymbol: 'narrow', name: 'full-name', short: 'short', narrow: 'narrow', long: 'full-name',
});
const SIGNS = /** @type {Options} */ ({ auto: '', never: '', always: '-always', exceptZero: '-except-zero', negative: '-negative' });
const GROUPINGS = /** @type {Options} */ ({ auto: 'auto', min2: 'min2', always: 'on-aligned', false: 'off' });

const NUMBER_CATEGORY = 2;
// By UNumberFormatFields.
const PART_TYPES = [
  'integer', 'fraction', 'decimal', 'exponentSeparator', 'exponentMinusSign', 'exponentInteger', 'group', 'currency',
  'percentSign', 'literal', 'minusSign', 'unit', 'compact', 'approximatelySign',
];
const PLURAL_CATEGORIES = ['zero', 'one', 'two', 'few', 'many', 'other'];
// By URelativeDateTimeUnit.
const TIME_UNITS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'];
const DECIMAL = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?$/i;

const openNumberFormat = remembered(ICU.openNumberFormat);
const openPluralRules = remembered(ICU.openPluralRules);
const openRelativeFormat = remembered(ICU.openRelativeFormat);

/**
 * https://tc39.es/ecma402/#sec-setnfdigitoptions
 * @param {Options} options
 * @param {number} fewest The fraction digits to show by default.
 * @param {number} most
 * @param {boolean} isCompact
 */
function readDigits(options, fewest, most, isCompact) {
  const minimumIntegerDigits = numberOption(options, 'minimumIntegerDigits', 1, 21) ?? 1;
  const fractions = ['minimum', 'maximum'].map((end) => numberOption(options, `${end}FractionDigits`, 0, 100));
  const fewestSignificant = numberOption(options, 'minimumSignificantDigits', 1, 21);
  const mostSignificant = numberOption(options, 'maximumSignificantDigits', fewestSignificant ?? 1, 21);
  const roundingIncrement = numberOption(options, 'roundingIncrement', 1, 5000) ?? 1;
  const rounding = {
    roundingIncrement,
    roundingMode: stringOption(options, 'roundingMode', Object.keys(ROUNDING_MODES), 'halfExpand'),
    roundingPriority: stringOption(options, 'roundingPriority', ['auto', 'morePrecision', 'lessPrecision'], 'auto'),
    trailingZeroDisplay: stringOption(options, 'trailingZeroDisplay', ['auto', 'stripIfInteger'], 'auto'),
  };
  const hasSignificant = (fewestSignificant ?? mostSignificant) !== undefined;
  const usesBoth = rounding.roundingPriority !== 'auto';
  /** @type {Options} */
  const digits = { minimumIntegerDigits };
  if (isCompact && !usesBoth && !hasSignificant && (fractions[0] ?? fractions[1]) === undefined) {
    Object.assign(digits, { minimumFractionDigits: 0, maximumFractionDigits: 0, minimumSignificantDigits: 1, maximumSignificantDigits: 2 });
    rounding.roundingPriority = 'morePrecision';
  } else if (usesBoth || !hasSignificant) {
    digits.minimumFractionDigits = fractions[0] ?? Math.min(fewest, fractions[1] ?? fewest);
    digits.maximumFractionDigits = fractions[1] ?? Math.max(roundingIncrement === 1 ? most : fewest, digits.minimumFractionDigits);
    if (digits.minimumFractionDigits > digits.maximumFractionDigits) throw new RangeError('maximumFractionDigits value is out of range.');
  }
  if (usesBoth || hasSignificant)
    Object.assign(digits, { minimumSignificantDigits: fewestSignificant ?? 1, maximumSignificantDigits: mostSignificant ?? 21 });
  if (roundingIncrement !== 1 && digits.minimumSignificantDigits) throw new TypeError('roundingIncrement needs fraction digits alone.');
  if (!INCREMENTS.includes(roundingIncrement) || (roundingIncrement !== 1 && digits.minimumFractionDigits !== digits.maximumFractionDigits))
    throw new RangeError('roundingIncrement value is out of range.');
  return { digits, rounding };
}

/** @param {Options} options */
function precisionStem({ minimumFractionDigits: fewest, maximumFractionDigits: most, ...options }) {
  if (options.roundingIncrement !== 1) {
    const digits = `${options.roundingIncrement}`.padStart(most + 1, '0');
    return `precision-increment/${most ? `${digits.slice(0, -most)}.${digits.slice(-most)}` : digits}`;
  }
  const fraction = `.${'0'.repeat(fewest ?? 0).padEnd(most, '#')}`;
  if (!options.minimumSignificantDigits) return most ? fraction : 'precision-integer';
  const significant = '@'.repeat(options.minimumSignificantDigits).padEnd(options.maximumSignificantDigits, '#');
  if (options.roundingPriority === 'auto') return significant;
  return `${fraction}/${significant}${options.roundingPriority === 'morePrecision' ? 'r' : 's'}`;
}

/** @param {Options} options */
const digitStems = (options) => [
  precisionStem(options) + (options.trailingZeroDisplay === 'auto' ? '' : '/w'),
  `rounding-mode-${ROUNDING_MODES[options.roundingMode]}`,
  `integer-width/*${'0'.repeat(options.minimumIntegerDigits)}`,
];

/** @param {Options} options */
function numberSkeleton(options) {
  const { style, notation, signDisplay } = options;
  const stems = [...digitStems(options), `group-${GROUPINGS[options.useGrouping]}`];
  if (style === 'percent') stems.push('percent', 'scale/100');
  if (style === 'currency') stems.push(`currency/${options.currency}`, `unit-width-${UNIT_WIDTHS[options.currencyDisplay]}`);
  if (style === 'unit') stems.push(`unit/${options.unit}`, `unit-width-${UNIT_WIDTHS[options.unitDisplay]}`);
  if (notation !== 'standard') stems.push(notation === 'compact' ? `compact-${options.compactDisplay}` : notation);
  if (signDisplay === 'never') stems.push('sign-never');
  else if (options.currencySign === 'accounting') stems.push(`sign-accounting${SIGNS[signDisplay]}`);
  else if (signDisplay !== 'auto') stems.push(`sign${SIGNS[signDisplay]}`);
  return stems.join(' ');
}

/** @param {Options} options */
function readStyle(options) {
  const style = stringOption(options, 'style', ['decimal', 'percent', 'currency', 'unit'], 'decimal');
  const money = {
    currency: stringOption(options, 'currency', /^[a-z]{3}$/i)?.toUpperCase(),
    currencyDisplay: stringOption(options, 'currencyDisplay', ['code', 'symbol', 'narrowSymbol', 'name'], 'symbol'),
    currencySign: stringOption(options, 'currencySign', ['standard', 'accounting'], 'standard'),
  };
  const measure = { unit: stringOption(options, 'unit', /./), unitDisplay: stringOption(options, 'unitDisplay', WIDTHS, 'short') };
  const units = measure.unit?.split('-per-') ?? [];
  if (units.length > 2 || !units.every((/** @type {string} */ unit) => UNITS.includes(unit)))
    throw new RangeError(`Invalid unit argument '${measure.unit}'`);
  if (style === 'currency' && !money.currency) throw new TypeError('Currency code is required with currency style.');
  if (style === 'unit' && !measure.unit) throw new TypeError('Unit is required with unit style.');
  return /** @type {Options} */ ({ style, ...(style === 'currency' && money), ...(style === 'unit' && measure) });
}

/**
 * @param {Options} options
 * @param {string} fallback
 */
function readGrouping({ useGrouping }, fallback) {
  if (useGrouping === undefined || useGrouping === 'true' || useGrouping === 'false') return fallback;
  if (useGrouping === true) return 'always';
  return useGrouping ? stringOption({ useGrouping }, 'useGrouping', ['min2', 'auto', 'always']) : false;
}

/**
 * A number, or the digits of a value that a number would round.
 * @param {unknown} value
 */
function toNumeric(value) {
  if (typeof value === 'number') return value;
  if (typeof value === 'bigint' || value instanceof BigInt) return `${value}`;
  return typeof value === 'string' && DECIMAL.test(value.trim()) && Number.isFinite(+value) ? value.trim() : +(/** @type {any} */ (value));
}

/**
 * @param {unknown} start
 * @param {unknown} end
 */
function toRange(start, end) {
  if (start === undefined || end === undefined) throw new TypeError('A range needs a start and an end');
  const ends = [`${toNumeric(start)}`, `${toNumeric(end)}`];
  if (ends.includes('NaN')) throw new RangeError('The ends of a range must be numbers');
  return ends;
}

/**
 * @param {number} category
 * @param {number} field
 * @param {string} text
 */
function numberPartType(category, field, text) {
  if (category !== NUMBER_CATEGORY) return undefined;
  return PART_TYPES[field] === 'minusSign' && text.includes('+') ? 'plusSign' : PART_TYPES[field];
}

/**
 * @param {unknown} locales
 * @param {Options} options
 */
function resolveNumberLocale(locales, options) {
  const { base, locale, keywords } = resolveLocale(canonicalLocales(locales), { nu: stringOption(options, 'numberingSystem', TYPE) });
  return { locale, tag: withKeywords(base, keywords), numberingSystem: keywords.nu ?? keywordValues('nu', base)[0] };
}

const numberFormatFor = common.rememberedByLocale((locales, given) => {
  const options = toOptions(given);
  const { locale, tag, numberingSystem } = resolveNumberLocale(locales, options);
  const style = readStyle(options);
  const notation = stringOption(options, 'notation', ['standard', 'scientific', 'engineering', 'compact'], 'standard');
  const isCompact = notation === 'compact';
  const cents = style.currency && notation === 'standard' ? ICU.currencyDigits(style.currency) : undefined;
  const { digits, rounding } = readDigits(options, cents ?? 0, cents ?? (style.style === 'percent' ? 0 : 3), isCompact);
  const compactDisplay = stringOption(options, 'compactDisplay', ['short', 'long'], 'short');
  const resolved = {
    locale, numberingSystem, ...style, ...digits,
    useGrouping: readGrouping(options, isCompact ? 'min2' : 'auto'),
    notation,
    compactDisplay: isCompact ? compactDisplay : undefined,
    signDisplay: stringOption(options, 'signDisplay', Object.keys(SIGNS), 'auto'),
    ...rounding,
  };
  const skeleton = numberSkeleton(resolved);
  return { resolved, tag, skeleton, handle: openNumberFormat(tag, skeleton) };
});

class NumberFormat {
  #state;
  /** @type {((value: unknown) => string) | undefined} */
  #format;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [given]
   */
  constructor(locales = undefined, given = undefined) {
    this.#state = numberFormatFor(locales, given);
  }

  resolvedOptions() {
    return withoutUndefined(this.#state.resolved);
  }

  get format() {
    return (this.#format ??= (value) => ICU.formatNumber(this.#state.handle, toNumeric(value), false));
  }

  /** @param {unknown} value */
  formatToParts(value) {
    const numeric = toNumeric(value);
    const parts = toParts(ICU.formatNumber(this.#state.handle, numeric, true), numberPartType);
    if (typeof numeric === 'number' && !Number.isFinite(numeric))
      for (const part of parts) if (part.type === 'integer') part.type = Number.isNaN(numeric) ? 'nan' : 'infinity';
    return parts;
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
    return toParts(ICU.formatNumberRange(this.#state.tag, this.#state.skeleton, ...toRange(start, end)), numberPartType, true);
  }
}

class PluralRules {
  #resolved;
  #rules;
  #skeleton;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [given]
   */
  constructor(locales = undefined, given = undefined) {
    const { locale } = resolveLocale(canonicalLocales(locales));
    const options = toOptions(given);
    const type = stringOption(options, 'type', ['cardinal', 'ordinal'], 'cardinal');
    const { digits, rounding } = readDigits(options, 0, 3, false);
    this.#rules = openPluralRules(locale, type === 'ordinal');
    this.#resolved = { locale, type, ...digits, pluralCategories: [], ...rounding };
    this.#skeleton = digitStems(this.#resolved).join(' ');
  }

  resolvedOptions() {
    const used = ICU.pluralCategories(this.#rules);
    return { ...this.#resolved, pluralCategories: PLURAL_CATEGORIES.filter((category) => used.includes(category)) };
  }

  /** @param {any} value */
  select(value) {
    return ICU.selectPlural(this.#rules, openNumberFormat(this.#resolved.locale, this.#skeleton), +value);
  }

  /**
   * @param {unknown} start
   * @param {unknown} end
   */
  selectRange(start, end) {
    return ICU.selectPluralRange(this.#resolved.locale, this.#skeleton, ...toRange(start, end), this.#rules);
  }
}

class RelativeTimeFormat {
  #resolved;
  #handle;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [given]
   */
  constructor(locales = undefined, given = undefined) {
    const options = toOptions(given);
    const { locale, tag, numberingSystem } = resolveNumberLocale(locales, options);
    const style = stringOption(options, 'style', WIDTHS, 'long');
    this.#resolved = { locale, style, numeric: stringOption(options, 'numeric', ['always', 'auto'], 'always'), numberingSystem };
    this.#handle = openRelativeFormat(tag, WIDTHS.indexOf(style));
  }

  resolvedOptions() {
    return { ...this.#resolved };
  }

  /**
   * @param {number} value
   * @param {string} unit
   * @param {boolean} withFields
   */
  #format(value, unit, withFields) {
    if (!Number.isFinite(value)) throw new RangeError(`Invalid relative time: ${value}`);
    if (!TIME_UNITS.includes(unit)) throw new RangeError(`Invalid unit argument for format() '${unit}'`);
    return ICU.formatRelative(this.#handle, value, TIME_UNITS.indexOf(unit), this.#resolved.numeric === 'always', withFields);
  }

  /**
   * @param {any} value
   * @param {unknown} unit
   */
  format(value, unit) {
    return this.#format(+value, `${unit}`.replace(/s$/, ''), false);
  }

  /**
   * @param {any} value
   * @param {unknown} givenUnit
   */
  formatToParts(value, givenUnit) {
    const unit = `${givenUnit}`.replace(/s$/, '');
    const parts = toParts(this.#format(+value, unit, true), numberPartType);
    return parts.map((part) => (part.type === 'literal' ? part : { ...part, unit }));
  }
}

/** @param {Function} valueOf */
const toLocaleStringOf = (valueOf) =>
  (/** @type {unknown} */ self, /** @type {unknown} */ locales, /** @type {unknown} */ options) =>
    ICU.formatNumber(numberFormatFor(locales, options).handle, toNumeric(valueOf.call(self)), false);

module.exports = {
  UNITS, NumberFormat, PluralRules, RelativeTimeFormat,
  numberToLocaleString: toLocaleStringOf(Number.prototype.valueOf),
  bigIntToLocaleString: toLocaleStringOf(BigInt.prototype.valueOf),
};
