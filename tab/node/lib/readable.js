// The reading half of a socket or a file stream. A subclass calls push(), and defines _read() and _ended().
'use strict';
const native = require('NodeNative');
const { Buffer } = require('./buffer.js');
const EventEmitter = require('./events.js');

const MAX_UNREAD_CHUNKS = 4;

/** How many bytes at the end begin a UTF-8 character that is not complete. @param {Uint8Array} bytes */
function unfinishedLength(bytes) {
  for (let back = 1; back <= Math.min(3, bytes.length); back++) {
    const byte = bytes[bytes.length - back];
    if (byte >= 0xc0) return back < Math.clz32(~byte << 24) ? back : 0;
    if (byte < 0x80) break;
  }
  return 0;
}

class Readable extends EventEmitter {
  destroyed = false;
  readableEnded = false;
  bytesRead = 0;
  /** Null until the script pauses it or reads. @type {boolean | null} */
  readableFlowing = null;
  /** @type {any[]} */
  #unread = [];
  #hasEnd = false;
  #wantedBytes = 0;
  #willAnnounce = false;
  /** @type {string | undefined} */
  #encoding;
  #unfinished = Buffer.alloc(0);

  get _wantsMore() {
    return !this.#hasEnd && (this.readableFlowing || this.#wantedBytes > 0 || this.#unread.length < MAX_UNREAD_CHUNKS);
  }

  /** Null is the end. @param {any} bytes */
  push(bytes) {
    if (bytes) this.#unread.push(bytes);
    else this.#hasEnd = true;
    this.bytesRead += bytes?.length ?? 0;
    if (this.listenerCount('readable')) this.#announce();
    else this.#flow();
  }

  #announce() {
    if (this.#willAnnounce) return;
    this.#willAnnounce = true;
    native.nextTick(() => {
      this.#willAnnounce = false;
      if (!this.destroyed && !this.readableEnded) this.emit('readable');
    });
  }

  /** @param {any} bytes */
  #decode(bytes) {
    const whole = Buffer.concat([this.#unfinished, bytes]);
    const end = whole.length - (/utf-?8/i.test(String(this.#encoding)) ? unfinishedLength(whole) : 0);
    this.#unfinished = whole.subarray(end);
    return whole.toString(this.#encoding, 0, end);
  }

  /** @param {any} bytes */
  #deliver(bytes) {
    const chunk = this.#encoding ? this.#decode(bytes) : bytes;
    if (chunk.length) this.emit('data', chunk);
    return chunk.length ? chunk : null;
  }

  #flow() {
    while (this.readableFlowing && this.#unread.length && !this.destroyed) this.#deliver(this.#unread.shift());
    this.#carryOn();
  }

  #carryOn() {
    if (this.#hasEnd && !this.#unread.length) native.nextTick(() => this.#finish());
    this._read();
  }

  #finish() {
    if (this.readableEnded || this.destroyed) return;
    this.readableEnded = true;
    this.emit('end');
    this._ended();
  }

  /** Null until `size` bytes have come, or the end has. @param {number} [size] */
  read(size) {
    const all = this.#unread.length === 1 ? this.#unread[0] : Buffer.concat(this.#unread);
    this.#wantedBytes = this.#hasEnd ? 0 : Math.max((size ?? 0) - all.length, 0);
    const taken = all.subarray(0, this.#wantedBytes ? 0 : size);
    this.#unread = taken.length < all.length ? [all.subarray(taken.length)] : [];
    this.#carryOn();
    return this.#deliver(taken);
  }

  /** @type {(name: string, listener: Function) => this} */
  on(name, listener) {
    super.on(name, listener);
    if (name === 'data' && this.readableFlowing !== false) this.resume();
    if (name !== 'readable') return this;
    if (this.#unread.length || this.#hasEnd) this.#announce();
    native.nextTick(() => this._read());
    return this.pause();
  }

  resume() {
    if (!this.readableFlowing) native.nextTick(() => this.#flow());
    this.readableFlowing = !this.listenerCount('readable');
    return this;
  }

  pause() {
    this.readableFlowing = false;
    return this;
  }

  setEncoding(encoding = 'utf8') {
    this.#encoding = encoding;
    return this;
  }

  /** @param {any} destination */
  pipe(destination, { end = true } = {}) {
    this.on('data', (/** @type {unknown} */ chunk) => destination.write(chunk) === false && this.pause());
    destination.on('drain', () => this.resume());
    if (end) this.once('end', () => destination.end?.());
    return destination;
  }

  async *[Symbol.asyncIterator]() {
    /** @type {(value?: unknown) => void} */
    let wake = () => {};
    /** @type {unknown} */
    let failure;
    let isClosed = false;
    this.on('readable', () => wake()).on('end', () => wake());
    this.on('error', (/** @type {unknown} */ error) => wake((failure = error)));
    this.on('close', () => wake((isClosed = true)));
    try {
      while (!this.readableEnded && !isClosed && !failure) {
        const chunk = this.read();
        if (chunk) yield chunk;
        else await new Promise((resolve) => (wake = resolve));
      }
      if (failure) throw failure;
    } finally {
      if (!this.readableEnded) this.destroy();
    }
  }
}

module.exports = { Readable };
