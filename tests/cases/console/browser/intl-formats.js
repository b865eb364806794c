// Intl's constructors and the toLocale methods, on data that has been stable across ICU versions.
const log = (...values) => console.log(values.map((value) => JSON.stringify(value) ?? "undefined").join(" "));
const thrown = (run) => { try { run(); return "nothing"; } catch (error) { return error.name; } };
const number = (value, options, locale = 'en-US') => new Intl.NumberFormat(locale, options).format(value);
log(number(-1234.5, { style: 'currency', currency: 'eur', currencySign: 'accounting' }), number(1234.5, { style: 'currency', currency: 'JPY' }),
  number(0.256, { style: 'percent', maximumFractionDigits: 1 }), number(50, { style: 'unit', unit: 'kilometer-per-hour', unitDisplay: 'long' }),
  number(1234567, { notation: 'compact', compactDisplay: 'long' }), number(1234, { notation: 'engineering' }), number(5, { minimumIntegerDigits: 2, signDisplay: 'always' }),
  number(2.5, { maximumFractionDigits: 0, roundingMode: 'halfEven' }), number(1.07, { maximumFractionDigits: 2, minimumFractionDigits: 2, roundingIncrement: 5 }),
  number(12345678901234567890n), number('0.10000000000000000001', { maximumFractionDigits: 20 }), number(1234567, {}, 'en-IN'), number(12, {}, 'th-u-nu-thai'),
  number(123456, { maximumSignificantDigits: 2, useGrouping: false }), number(NaN), number(-0));
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
log(dollars.formatToParts(-1234.5), dollars.formatRange(3, 5), dollars.resolvedOptions());
log(thrown(() => number(1, { style: 'currency' })), thrown(() => number(1, { maximumFractionDigits: 101 })), thrown(() => number(1, {}, 'en_US')));
const day = new Date(Date.UTC(2024, 2, 9, 0, 30, 5, 120));
const date = (options, locale = 'en-US') => Intl.DateTimeFormat(locale, { timeZone: 'UTC', ...options });
for (const options of [{}, { dateStyle: 'full', timeStyle: 'long' }, { timeStyle: 'short', hour12: false }, { hour: '2-digit', minute: '2-digit' },
  { weekday: 'short', month: 'short', day: 'numeric' }, { hour: 'numeric', timeZone: 'america/new_york', timeZoneName: 'short' },
  { hour: 'numeric', timeZone: '+05:30', timeZoneName: 'longOffset' }, { second: 'numeric', minute: 'numeric', fractionalSecondDigits: 2 }, { calendar: 'buddhist', era: 'short', year: 'numeric' }])
  log(date(options).format(day), date(options).resolvedOptions());
log(date({ dateStyle: 'medium' }).formatRange(day, new Date(+day + 864e5 * 3)).replace(/\s/g, ' '), date({}, 'de').formatToParts(day), date({}).format(Date.UTC(1500, 0, 1)));
log(day.toLocaleString('en-GB', { timeZone: 'Asia/Tokyo' }), day.toLocaleTimeString('en', { timeZone: 'UTC' }), new Date(NaN).toLocaleDateString(),
  thrown(() => date({ timeZone: 'Mars/Base' })), thrown(() => date({ dateStyle: 'long', year: 'numeric' })), thrown(() => date({}).format(NaN)));
log(['z', 'ä', 'a', 'Z'].sort((a, b) => a.localeCompare(b)), ['z', 'ä'].sort(new Intl.Collator('sv').compare), 'a'.localeCompare('Á', 'en', { sensitivity: 'base' }),
  new Intl.Collator('de-u-co-phonebk-kn').resolvedOptions(), 'i'.toLocaleUpperCase('tr'), [1234, null, 5n].toLocaleString('de'));
const plurals = new Intl.PluralRules('ru');
log([1, 2, 5, 1.5].map((n) => plurals.select(n)), plurals.selectRange(1, 2), plurals.resolvedOptions().pluralCategories.sort());
const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });
log(relative.format(-1, 'days'), relative.formatToParts(1000, 'hour'), new Intl.ListFormat('en', { type: 'disjunction' }).formatToParts(['a', 'b']));
const words = new Intl.Segmenter('en', { granularity: 'word' }).segment('Hi, 👩‍👩‍👧 you');
log([...words].map((each) => [each.segment, each.index, each.isWordLike]), words.containing(5).index);
log([['language', 'en-GB'], ['region', 'JP'], ['script', 'Cyrl'], ['currency', 'EUR'], ['region', 'QQ'], ['dateTimeField', 'month']].map(([type, code]) => new Intl.DisplayNames('en', { type }).of(code)));
const locale = new Intl.Locale('ZH-tw-u-kn', { hourCycle: 'h23' });
log(`${locale}`, `${locale.maximize()}`, locale.baseName, locale.numeric, Intl.getCanonicalLocales(['EN-us', 'en-US', 'de-u-ca-gregory']),
  Intl.NumberFormat.supportedLocalesOf(['xx', 'fr-CH']), Intl.supportedValuesOf('timeZone').includes('Europe/Paris'), `${Intl}`, `${dollars}`, dollars instanceof Intl.NumberFormat);
