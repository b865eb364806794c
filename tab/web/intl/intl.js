// The Intl object: https://tc39.es/ecma402/#intl-object
const ICU = require('ICU');
const locales = require('./locales.js');
const { DateTimeFormat } = require('./date.js');
const { UNITS, NumberFormat, PluralRules, RelativeTimeFormat } = require('./number.js');
const { Collator, ListFormat, Segmenter, DisplayNames } = require('./text.js');

const SUPPORTED_VALUES = new Map(/** @type {[string, () => string[]][]} */ ([
  ['calendar', () => locales.keywordValues('ca', null)],
  ['collation', () => locales.collationsOf(null)],
  ['currency', () => ICU.currencies()],
  ['numberingSystem', () => locales.keywordValues('nu', null)],
  ['timeZone', () => ICU.zones(locales.ZONES_OF_PLACES, null)],
  ['unit', () => UNITS],
]));

/**
 * Adds properties as the language's own objects have them: not enumerable.
 * @param {object} target
 * @param {Record<string, unknown>} properties
 */
function define(target, properties) {
  for (const [name, value] of Object.entries(properties))
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/**
 * @param {object} target
 * @param {string} value
 */
const tag = (target, value) => Object.defineProperty(target, Symbol.toStringTag, { value, configurable: true });

/**
 * The three oldest constructors also work without `new`.
 * @param {Function} kind
 */
function callable(kind) {
  /** @param {unknown[]} given */
  function construct(...given) {
    return Reflect.construct(kind, given, new.target ?? construct);
  }
  Object.defineProperties(construct, { name: { value: kind.name }, prototype: { value: kind.prototype, writable: false } });
  define(kind.prototype, { constructor: construct });
  return construct;
}

const Intl = tag({}, 'Intl');

define(Intl, {
  getCanonicalLocales: (/** @type {unknown} */ requested) => locales.canonicalLocales(requested),
  /** @param {unknown} key */
  supportedValuesOf(key) {
    const values = SUPPORTED_VALUES.get(`${key}`);
    if (!values) throw new RangeError(`Invalid key : ${key}`);
    return [...new Set(values())].sort();
  },
});

for (const kind of [
  ...[Collator, DateTimeFormat, NumberFormat].map(callable),
  DisplayNames, ListFormat, locales.Locale, PluralRules, RelativeTimeFormat, Segmenter,
]) {
  tag(kind.prototype, `Intl.${kind.name}`);
  if (kind !== locales.Locale) define(kind, { supportedLocalesOf: locales.supportedLocalesOf });
  define(Intl, { [kind.name]: kind });
}

exports.Intl = Intl;
