// Values as text, laid out as Node's util.inspect and util.format lay them out.
const { kindOf, promiseOutcome, proxyTarget } = require('Introspection');

const CUSTOM = Symbol.for('nodejs.util.inspect.custom');
const ESCAPES = /** @type {Record<string, string>} */ ({
  '\n': '\\n', '\t': '\\t', '\r': '\\r', '\b': '\\b', '\f': '\\f', '\\': '\\\\',
});
const BOXES = /** @type {Record<string, Function>} */ ({ Number, String, Boolean, Symbol, BigInt });
const DEFAULTS = { depth: 2, breakLength: 80, maxArrayLength: 100, compact: 3, sorted: false };

/**
 * @typedef {typeof DEFAULTS & { parents: object[], cycles: object[], margin: number, deepest: number }} Walk
 * @typedef {{ head?: string, braces?: string, items?: () => string[], isList?: boolean, alone?: string }} Shape
 *   `alone` is all that is shown when the object has no keys of its own.
 */

/** @param {string} text */
function quote(text) {
  const mark = ["'", '"', '`'].find((each) => !text.includes(each)) ?? "'";
  const escape = (/** @type {string} */ char) =>
    ESCAPES[char] ?? `\\x${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return mark + text.replace(/[\p{Cc}\\]/gu, escape).replaceAll(mark, `\\${mark}`) + mark;
}

/** @param {unknown} value @param {Walk} [walk] */
function showPrimitive(value, walk) {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'string') return Object.is(value, -0) ? '-0' : String(value);
  if (!walk || value.length <= 16 || value.length <= walk.breakLength - walk.margin - 4) return quote(value);
  return value.split(/(?<=\n)/).map(quote).join(` +\n${' '.repeat(walk.margin + 2)}`);
}

/** @param {object} value */
function className(value) {
  for (let holder = value; holder; holder = Object.getPrototypeOf(holder)) {
    const made = Object.getOwnPropertyDescriptor(holder, 'constructor')?.value;
    if (typeof made === 'function' && made.name && holder !== value) return String(made.name);
  }
  return null;
}

/** @param {any} value @param {string} fallback @param {string} [size] */
function title(value, fallback, size = '') {
  const name = className(value);
  const tag = value[Symbol.toStringTag];
  const tagged = typeof tag === 'string' && tag && tag !== (name ?? fallback) ? `[${tag}] ` : '';
  return `${name === null ? `[${fallback}${size}: null prototype]` : name + size} ${tagged}`;
}

/** @param {Walk} walk @param {unknown} value @param {number} level */
function showNested(walk, value, level) {
  walk.margin += 2;
  const text = show(walk, value, level + 1);
  walk.margin -= 2;
  return text;
}

/** @param {Walk} walk @param {object} holder @param {PropertyKey} key @param {number} level */
function showValueAt(walk, holder, key, level) {
  const { get, set, value } = Object.getOwnPropertyDescriptor(holder, key) ?? { value: Reflect.get(holder, key) };
  const isObserved = get && Symbol.for('tabloop.plainValue') in get;
  if (isObserved) return showNested(walk, get.call(holder), level);
  if (get || set) return `[${[get && 'Getter', set && 'Setter'].filter(Boolean).join('/')}]`;
  return showNested(walk, value, level);
}

/** @param {string | symbol} key */
function showKey(key) {
  if (typeof key === 'symbol') return key.toString();
  return /^[a-z_]\w*$/i.test(key) ? key : quote(key);
}

/** @param {number} count @param {string} what */
const counted = (count, what) => `${count} ${what}${count === 1 ? '' : 's'}`;

/** @param {Walk} walk @param {ArrayLike<unknown>} list @param {number} level */
function listItems(walk, list, level) {
  const items = [];
  let index = 0;
  while (index < list.length && items.length < walk.maxArrayLength) {
    if (index in list) {
      items.push(showValueAt(walk, list, index++, level));
      continue;
    }
    const start = index;
    index = Object.keys(list).map(Number).find((key) => key > start) ?? list.length;
    items.push(`<${counted(index - start, 'empty item')}>`);
  }
  if (index < list.length) items.push(`... ${counted(list.length - index, 'more item')}`);
  return items;
}

/** @template T @param {Walk} walk @param {Iterable<T>} source @param {(item: T) => string} describe */
function iteratedItems(walk, source, describe) {
  const all = Array.from(source);
  const items = all.slice(0, walk.maxArrayLength).map(describe);
  if (items.length < all.length) items.push(`... ${counted(all.length - items.length, 'more item')}`);
  return items;
}

/** @param {Function} value */
function showFunction(value) {
  if (/^class\b/.test(Function.prototype.toString.call(value))) {
    const parent = Object.getPrototypeOf(value)?.name;
    return `[class ${value.name || '(anonymous)'}${parent ? ` extends ${parent}` : ''}]`;
  }
  return `[${className(value) ?? 'Function'}${value.name ? `: ${value.name}` : ' (anonymous)'}]`;
}

/** @param {Walk} walk @param {Error} error */
function showError(walk, error) {
  const heading = Error.prototype.toString.call(error);
  let text = typeof error.stack === 'string' && error.stack ? error.stack.trimEnd() : heading;
  if (text.startsWith('    at ')) text = `${heading}\n${text}`;
  const name = className(error);
  if (name?.endsWith('Error') && /^Error\b/.test(text)) text = name + text.slice('Error'.length);
  return (text.includes('\n    at ') ? text : `[${text}]`).replaceAll('\n', `\n${' '.repeat(walk.margin)}`);
}

/** @param {any} node */
function showNode(node) {
  if (node.nodeType !== 1) return node.nodeValue === null ? node.nodeName : `${node.nodeName} ${quote(node.nodeValue)}`;
  const attributes = Array.from(node.attributes, ({ name, value }) => ` ${name}=${JSON.stringify(value)}`);
  return `<${node.localName}${attributes.join('')}>`;
}

/** A platform object keeps its state behind getters. @param {Walk} walk @param {any} value @param {number} level @returns {Shape} */
function platformShape(walk, value, level) {
  const head = title(value, 'Object');
  if (typeof value.nodeType === 'number') return { alone: showNode(value) };
  if (value.globalThis === value) return { alone: `[${head.trim()}]` };
  if (typeof value.length === 'number' && Symbol.iterator in value) {
    const items = () => listItems(walk, value, level);
    return { head: title(value, 'Object', `(${value.length})`), braces: '[]', items, isList: true };
  }
  const pair = (/** @type {unknown[]} */ sides) => sides.map((side) => showNested(walk, side, level)).join(' => ');
  if (value.entries) return { head, items: () => iteratedItems(walk, value.entries(), pair) };
  const attributes = () => {
    const items = [];
    for (const key in value) {
      if (Object.hasOwn(value, key) || /^(on[a-z]+|[A-Z_]+)$/.test(key)) continue;
      try {
        if (typeof value[key] !== 'function') items.push(`${key}: ${showNested(walk, value[key], level)}`);
      } catch { /* some attributes can be read only in some states */ }
    }
    return items;
  };
  return { head, items: attributes };
}

/** @param {DataView} view */
function extentOf(view) {
  const { buffer } = view;
  try {
    return { byteLength: view.byteLength, byteOffset: view.byteOffset, buffer };
  } catch { // Its buffer has been detached, or has shrunk.
    return { byteLength: buffer.byteLength, byteOffset: undefined, buffer };
  }
}

/** @param {Walk} walk @param {any} value @param {number} level @returns {Shape} */
function shapeOf(walk, value, level) {
  const kind = kindOf(value);
  const nested = (/** @type {unknown} */ item) => showNested(walk, item, level);
  if (Array.isArray(value) || kind === 'Arguments' || (ArrayBuffer.isView(value) && 'length' in value)) {
    const head = kind === 'Arguments' ? '[Arguments] ' : title(value, kind, `(${value.length})`);
    const items = () => listItems(walk, /** @type {any} */ (value), level);
    return { head: head === `Array(${value.length}) ` ? '' : head, braces: '[]', items, isList: true };
  }
  if (typeof value === 'function') return { alone: showFunction(value) };
  if (BOXES[kind]) return { alone: `[${kind}: ${showPrimitive(BOXES[kind].prototype.valueOf.call(value))}]` };
  const head = title(value, kind, kind === 'Map' || kind === 'Set' ? `(${value.size})` : '');
  switch (kind) {
    case 'Platform': return platformShape(walk, value, level);
    case 'Error':
    case 'DOMException': return { alone: showError(walk, value) };
    case 'RegExp': return { alone: RegExp.prototype.toString.call(value) };
    case 'Date': return { alone: Date.prototype.toJSON.call(value) ?? 'Invalid Date' };
    case 'Set': return { head, items: () => iteratedItems(walk, value, nested) };
    case 'Map': return { head, items: () => iteratedItems(walk, value, (pair) => pair.map(nested).join(' => ')) };
    case 'WeakMap':
    case 'WeakSet': return { head, items: () => ['<items unknown>'] };
    case 'Promise': {
      const [state, result] = promiseOutcome(value);
      return { head, items: () => [state === 0 ? '<pending>' : (state === 2 ? '<rejected> ' : '') + nested(result)] };
    }
    case 'ArrayBuffer': {
      if (value.detached) return { head, items: () => ['(detached)', '[byteLength]: 0'] };
      const bytes = Array.from(new Uint8Array(value, 0, Math.min(value.byteLength, 50)));
      const more = value.byteLength > 50 ? ` ... ${counted(value.byteLength - 50, 'more byte')}` : '';
      const hex = bytes.map((byte) => byte.toString(16).padStart(2, '0')).join(' ');
      return { head, items: () => [`[Uint8Contents]: <${hex}${more}>`, `[byteLength]: ${value.byteLength}`] };
    }
    case 'DataView':
      return { head, items: () => Object.entries(extentOf(value)).map(([key, item]) => `[${key}]: ${nested(item)}`) };
    default: return { head: head === 'Object ' ? '' : className(value) ? head : title(value, 'Object') };
  }
}

/** Long lists of short items become columns. @param {Walk} walk @param {string[]} items @param {any} list */
function inColumns(walk, items, list) {
  const cells = items.at(-1)?.startsWith('... ') ? items.slice(0, -1) : items;
  const widest = Math.max(...cells.map((cell) => cell.length)) + 2;
  const total = cells.reduce((sum, cell) => sum + cell.length + 2, 0);
  if (widest * 3 + walk.margin >= walk.breakLength || (total / widest <= 5 && widest > 8)) return items;
  // A character is about 2.5 times as tall as it is wide, and the block should look square.
  const typical = Math.max(widest - 3 - Math.sqrt(widest - total / items.length), 1);
  const square = Math.round(Math.sqrt(2.5 * typical * cells.length) / typical);
  const columns = Math.min(square, Math.floor((walk.breakLength - walk.margin) / widest), walk.compact * 4, 15);
  if (columns <= 1) return items;
  const widths = Array(columns).fill(0);
  cells.forEach((cell, i) => { widths[i % columns] = Math.max(widths[i % columns], cell.length); });
  const isNumeric = cells.every((_, i) => typeof list[i] === 'number' || typeof list[i] === 'bigint');
  const rows = [];
  for (let start = 0; start < cells.length; start += columns) {
    const row = cells.slice(start, start + columns);
    rows.push(row.map((cell, i) => {
      const comma = i < row.length - 1 ? ', ' : '';
      return isNumeric ? cell.padStart(widths[i]) + comma : (cell + comma).padEnd(comma ? widths[i] + 2 : 0);
    }).join(''));
  }
  return [...rows, ...items.slice(cells.length)];
}

/** @param {Walk} walk @param {object} value @param {Shape} shape @param {string[]} entries @param {number} level */
function arrange(walk, value, shape, entries, level) {
  const [open, close] = shape.braces ?? '{}';
  const start = (shape.alone === undefined ? shape.head : `${shape.alone} `) + open;
  const isFlat = entries.every((entry) => !entry.includes('\n'));
  const lines = shape.isList && entries.length > 6 && isFlat ? inColumns(walk, entries, value) : entries;
  const width = lines.reduce((sum, line) => sum + line.length + 2, walk.margin + start.length + 10);
  const isShallow = walk.deepest - level < walk.compact;
  if (lines === entries && isShallow && isFlat && width <= walk.breakLength && !start.includes('\n')) {
    return `${start} ${lines.join(', ')} ${close}`;
  }
  const margin = `\n${' '.repeat(walk.margin)}`;
  return `${start}${margin}  ${lines.join(`,${margin}  `)}${margin}${close}`;
}

/** @param {any} value @param {Shape} shape */
function keysOf(value, shape) {
  const isIndexed = shape.isList || kindOf(value) === 'String';
  if (kindOf(value) === 'Platform' && shape.alone) return [];
  return Reflect.ownKeys(value).filter((key) => Object.prototype.propertyIsEnumerable.call(value, key)
    && !(isIndexed && typeof key === 'string' && /^\d+$/.test(key)));
}

/** @param {Walk} walk @param {any} value @param {number} level */
function showObject(walk, value, level) {
  const shape = shapeOf(walk, value, level);
  const isError = kindOf(value) === 'Error';
  const keys = keysOf(value, shape).filter((key) => !isError || !['name', 'message', 'stack'].includes(String(key)));
  const hidden = isError ? ['cause', 'errors'].filter((key) => Object.hasOwn(value, key) && !keys.includes(key)) : [];
  if (shape.alone !== undefined && keys.length + hidden.length === 0) return shape.alone;
  const empty = shape.head + (shape.braces ?? '{}');
  if (keys.length === 0 && (shape.isList ? value.length === 0 : !shape.items && !isError)) return empty;
  if (level > walk.depth) return className(value) ? `[${title(value, '').trim()}]` : title(value, 'Object').trim();

  walk.parents.push(value);
  walk.deepest = level;
  const items = shape.items?.() ?? [];
  const properties = keys.map((key) => `${showKey(key)}: ${showValueAt(walk, value, key, level)}`);
  if (walk.sorted) properties.sort();
  const entries = [...items, ...properties, ...hidden.map((key) => `[${key}]: ${showValueAt(walk, value, key, level)}`)];
  walk.parents.pop();
  const reference = walk.cycles.includes(value) ? `<ref *${walk.cycles.indexOf(value) + 1}> ` : '';
  return reference + (entries.length ? arrange(walk, value, shape, entries, level) : empty);
}

/** @param {Walk} walk @param {any} value @param {number} level @returns {string} */
function show(walk, value, level) {
  if (Object(value) !== value) return showPrimitive(value, walk);
  if (kindOf(value) === 'Proxy') return `Proxy(${show(walk, proxyTarget(value), level)})`;
  if (typeof value[CUSTOM] === 'function' && value.constructor?.prototype !== value) {
    const custom = value[CUSTOM](walk.depth - level, { ...walk, stylize: String }, inspect);
    if (typeof custom === 'string') return custom.replaceAll('\n', `\n${' '.repeat(walk.margin)}`);
    if (custom !== value) return show(walk, custom, level);
  }
  if (!walk.parents.includes(value)) return showObject(walk, value, level);
  if (!walk.cycles.includes(value)) walk.cycles.push(value);
  return `[Circular *${walk.cycles.indexOf(value) + 1}]`;
}

/** @param {unknown} value @param {{ depth?: number | null }} [options] */
function inspect(value, options = {}) {
  const depth = options?.depth === null ? Infinity : options?.depth ?? DEFAULTS.depth;
  return show({ ...DEFAULTS, ...options, depth, parents: [], cycles: [], margin: 0, deepest: 0 }, value, 0);
}
inspect.custom = CUSTOM;

/** @param {any} value */
function hasOwnWords(value) {
  return typeof value.toString === 'function' && !/\[native code\]/.test(Function.prototype.toString.call(value.toString));
}

/** @param {(text: any) => number} parse @returns {(value: any) => string} */
const numeric = (parse) => (value) =>
  showPrimitive(typeof value === 'bigint' ? value : typeof value === 'symbol' ? NaN : parse(value));

/** @type {Record<string, (value: any) => string>} */
const DIRECTIVES = {
  s: (value) => {
    if (typeof value !== 'object' || value === null) return typeof value === 'string' || typeof value === 'function' ? String(value) : showPrimitive(value);
    return hasOwnWords(value) ? String(value) : inspect(value, { depth: 0 });
  },
  d: numeric(Number),
  i: numeric(parseInt),
  f: numeric(parseFloat),
  j: (value) => { try { return String(JSON.stringify(value)); } catch { return '[Circular]'; } },
  o: (value) => inspect(value, { depth: 4 }),
  O: (value) => inspect(value),
  c: () => '',
};

/** @param {unknown[]} values */
function format(...values) {
  const [first] = values;
  const rest = values.slice(1);
  if (typeof first === 'string' && rest.length > 0) {
    const filled = first.replace(/%([sdifjoOc%])/g, (whole, letter) => {
      if (letter === '%') return '%';
      return rest.length > 0 ? DIRECTIVES[letter](rest.shift()) : whole;
    });
    values = [filled, ...rest];
  }
  return values.map((value) => (typeof value === 'string' ? value : inspect(value))).join(' ');
}

/** What console.table prints. @param {any} data @param {string[]} [wanted] */
function table(data, wanted) {
  if (typeof data !== 'object' || data === null) return format(data);
  const isObject = (/** @type {unknown} */ row) => Boolean(typeof row === 'object' && row);
  const cell = (/** @type {unknown} */ value) => inspect(value, { depth: 0, ...{ breakLength: Infinity } });
  const rows = data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data);
  const columns = wanted ?? [...new Set(rows.flatMap(([, row]) => (isObject(row) ? Object.keys(row) : [])))];
  const values = rows.some(([, row]) => !isObject(row)) ? ['Values'] : [];
  const grid = [['(index)', ...columns, ...values], ...rows.map(([key, row]) => [
    String(key),
    ...columns.map((column) => (isObject(row) && Object.hasOwn(row, column) ? cell(row[column]) : '')),
    ...values.map(() => (isObject(row) ? '' : cell(row))),
  ])];
  const widths = grid[0].map((_, i) => grid.reduce((widest, row) => Math.max(widest, row[i].length), 0));
  const rule = (/** @type {string} */ ends) => ends[0] + widths.map((width) => '─'.repeat(width + 2)).join(ends[1]) + ends[2];
  const [heading, ...body] = grid.map((row) => `│ ${row.map((text, i) => text.padEnd(widths[i])).join(' │ ')} │`);
  return [rule('┌┬┐'), heading, rule('├┼┤'), ...body, rule('└┴┘')].join('\n');
}

module.exports = { inspect, format, table, dir: inspect };
