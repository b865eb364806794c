// Buffer: bytes, with the conversions that files and sockets need.
'use strict';
const native = require('NodeNative');
const { coded, wrongType } = require('./errors.js');

/** @typedef {{ encode: (text: string) => ArrayBufferLike, decode: (bytes: any) => string }} Encoding */

/** The engine's own base64 and hex, which the type checker has not heard of. @type {any} */
const Bytes = Uint8Array;

/** @param {ArrayLike<number>} units */
const fromUnits = (units) => Array.from(units, (unit) => String.fromCharCode(unit)).join('');
/** @param {string} text */
const toUnits = (text) => Array.from({ length: text.length }, (_, i) => text.charCodeAt(i));
/** Node skips whatever is not base64, in either alphabet. @param {string} text */
function fromBase64(text) {
  const digits = text
    .split('=')[0]
    .replaceAll('-', '+')
    .replaceAll('_', '/')
    .replace(/[^A-Za-z\d+/]/g, '');
  return Bytes.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits).buffer;
}

/** @type {Encoding} */
const latin1 = { encode: (text) => Uint8Array.from(toUnits(text)).buffer, decode: fromUnits };
/** @type {Encoding} */
const utf16 = {
  encode: (text) => Uint16Array.from(toUnits(text)).buffer,
  decode: (bytes) => fromUnits(new Uint16Array(Uint8Array.from(bytes).buffer, 0, bytes.length >> 1)),
};

/** @type {Record<string, Encoding>} */
const ENCODINGS = {
  utf8: { encode: native.encodeUtf8, decode: native.decodeUtf8 },
  hex: { encode: (text) => Bytes.fromHex(/^([\da-f]{2})*/i.exec(text)?.[0]).buffer, decode: (bytes) => bytes.toHex() },
  base64: { encode: fromBase64, decode: (bytes) => bytes.toBase64() },
  base64url: { encode: fromBase64, decode: (bytes) => bytes.toBase64({ alphabet: 'base64url', omitPadding: true }) },
  ascii: {
    ...latin1,
    decode: (bytes) => fromUnits(Uint8Array.from(bytes, (/** @type {number} */ byte) => byte & 0x7f)),
  },
  latin1,
  binary: latin1,
  utf16le: utf16,
  ucs2: utf16,
};

/** @param {unknown} name */
const lookUp = (name) => ENCODINGS[typeof name === 'string' ? name.toLowerCase().replace('-', '') : 'utf8'];

/** @param {unknown} name */
function encodingNamed(name) {
  if (!lookUp(name)) throw coded(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${name}`);
  return lookUp(name);
}

/** @type {any} */
const Buffer = class Buffer extends /** @type {new (...args: any[]) => any} */ (Bytes) {
  /** @type {(source: any, encodingOrOffset?: any, length?: number) => Buffer} */
  static from(source, encodingOrOffset, length) {
    if (typeof source === 'string') return new this(encodingNamed(encodingOrOffset).encode(source));
    if (source instanceof ArrayBuffer) return new this(source, encodingOrOffset, length);
    if (Object(source) !== source) throw wrongType('first', 'string, Buffer, ArrayBuffer or Array', source);
    return new this(source.type === 'Buffer' ? source.data : source);
  }

  /** @type {(size: number, filler?: number | string, encoding?: string) => Buffer} */
  static alloc(size, filler = 0, encoding = undefined) {
    return new this(size).fill(filler, 0, size, encoding);
  }

  /** @param {number} size */
  static allocUnsafe(size) {
    return new this(size);
  }

  /** @param {Uint8Array[]} list */
  static concat(list, length = list.reduce((sum, each) => sum + each.length, 0)) {
    const whole = new this(length);
    let offset = 0;
    for (const each of list) offset += Buffer.prototype.copy.call(each, whole, offset);
    return whole;
  }

  static isBuffer = (/** @type {unknown} */ value) => value instanceof Buffer;
  static isEncoding = (/** @type {unknown} */ name) => typeof name === 'string' && Boolean(lookUp(name));
  static byteLength = (/** @type {any} */ data, encoding = 'utf8') => data.byteLength ?? toBytes(data, encoding).length;

  /** @type {(a: Uint8Array, b: Uint8Array) => number} */
  static compare(a, b) {
    const index = a.findIndex((byte, i) => byte !== b[i]);
    return Math.sign(index < 0 || index === b.length ? a.length - b.length : a[index] - b[index]);
  }

  toString(encoding = 'utf8', start = 0, end = this.length) {
    return encodingNamed(encoding).decode(this.subarray(start, end));
  }

  toJSON() {
    return { type: 'Buffer', data: Array.from(/** @type {any} */ (this)) };
  }

  /** @param {any} other */
  equals(other) {
    return Buffer.compare(/** @type {any} */ (this), other) === 0;
  }

  /** @type {(start?: number, end?: number) => Buffer} */
  slice(start, end) {
    return this.subarray(start, end);
  }

  /** @param {any} target */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    const part = this.subarray(start, Math.min(end, start + target.length - targetStart));
    target.set(part, targetStart);
    return part.length;
  }

  /** @param {string} text */
  write(text, offset = 0, encoding = 'utf8') {
    return toBytes(text, encoding).copy(this, offset);
  }

  /** @param {number | string} filler */
  fill(filler, start = 0, end = this.length, encoding = 'utf8') {
    if (typeof filler === 'number') return super.fill(filler, start, end);
    const pattern = toBytes(filler, encoding);
    for (let i = start; i < end; i++) this[i] = pattern[(i - start) % pattern.length];
    return this;
  }

  /** @param {number | string | Uint8Array} needle */
  indexOf(needle, start = 0) {
    if (typeof needle === 'number') return super.indexOf(needle, start);
    return this.toString('latin1').indexOf(toBytes(needle).toString('latin1'), start);
  }

  /** @param {number | string | Uint8Array} needle */
  includes(needle, start = 0) {
    return this.indexOf(needle, start) >= 0;
  }

  [Symbol.for('nodejs.util.inspect.custom')]() {
    const more = this.length > 50 ? ` ... ${this.length - 50} more byte${this.length > 51 ? 's' : ''}` : '';
    return `<Buffer ${this.toString('hex', 0, 50).replace(/..(?!$)/g, '$& ')}${more}>`;
  }
};

/** @param {string} name a DataView's name for the type @param {string} suffix @param {number} size */
function addNumberMethods(name, suffix, size) {
  const nodeName = name.replace('Uint', 'UInt').replace('Float32', 'Float').replace('Float64', 'Double') + suffix;
  /** @param {Uint8Array} bytes @returns {any} */
  const view = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  /** @type {Record<string, (this: Uint8Array, ...args: any[]) => unknown>} */
  const methods = {
    [`read${nodeName}`](offset = 0) {
      return view(this)[`get${name}`](offset, suffix === 'LE');
    },
    [`write${nodeName}`](value, offset = 0) {
      view(this)[`set${name}`](offset, value, suffix === 'LE');
      return offset + size;
    },
  };
  for (const [key, value] of Object.entries(methods))
    Object.defineProperty(Buffer.prototype, key, { value, writable: true });
}

for (const name of [
  'Int8',
  'Uint8',
  'Int16',
  'Uint16',
  'Int32',
  'Uint32',
  'BigInt64',
  'BigUint64',
  'Float32',
  'Float64',
]) {
  const size = Number(name.replace(/\D+/, '')) / 8;
  for (const suffix of size === 1 ? [''] : ['LE', 'BE']) addNumberMethods(name, suffix, size);
}

/** Text or a view as a Buffer, without copying a view. @type {(data: unknown, encoding?: unknown) => any} */
function toBytes(data, encoding) {
  if (typeof data === 'string') return Buffer.from(data, encoding);
  if (!ArrayBuffer.isView(data))
    throw wrongType('data', 'string or an instance of Buffer, TypedArray, or DataView', data);
  return new Buffer(data.buffer, data.byteOffset, data.byteLength);
}

module.exports = { Buffer, toBytes };
