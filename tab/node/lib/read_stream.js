// fs.createReadStream(): a system call at a time, each on the thread pool.
'use strict';
const native = require('NodeNative');
const { Buffer } = require('./buffer.js');
const { Readable } = require('./readable.js');
const { one, runLater } = require('./syscalls.js');

class ReadStream extends Readable {
  /** @type {number | null} */
  fd = null;
  #isBusy = true;
  #isWanted = false;
  #chunkBytes;
  #start;
  #lengthBytes;
  /** @type {unknown} */
  #failure;

  /**
   * @param {string} path
   * @param {import('./syscalls.js').Operation} opening
   * @param {{ encoding?: string, start?: number, end?: number, highWaterMark?: number }} options
   */
  constructor(path, opening, { encoding, start, end = Infinity, highWaterMark = 64 * 1024 }) {
    super();
    this.path = path;
    this.#chunkBytes = highWaterMark;
    this.#start = start;
    this.#lengthBytes = end + 1 - (start ?? 0);
    if (encoding) this.setEncoding(encoding);
    native.nextTick(() =>
      this.#perform(opening, (fd) => {
        this.emit('open', (this.fd = fd));
        this.emit('ready');
      }),
    );
  }

  /** @type {(operation: import('./syscalls.js').Operation, done: (result: any) => void) => void} */
  #perform(operation, done) {
    this.#isBusy = true;
    runLater(operation, (error, result) => {
      if (error) this.destroy(error);
      else done(result);
      this.#isBusy = false;
      if (this.destroyed) this.#release();
      else if (this.#isWanted) this._read();
    });
  }

  _read() {
    this.#isWanted = true;
    if (this.#isBusy || this.destroyed || !this._wantsMore) return;
    const size = Math.min(this.#chunkBytes, this.#lengthBytes - this.bytesRead);
    const position = this.#start === undefined ? -1 : this.#start + this.bytesRead;
    if (size <= 0) return this.push(null);
    this.#perform(one('read', this.fd, size, position), (bytes) => {
      if (!this.destroyed) this.push(bytes.byteLength ? Buffer.from(bytes) : null);
    });
  }

  _ended() {
    this.destroy();
  }

  #release() {
    const announce = () =>
      native.nextTick(() => {
        if (this.#failure) this.emit('error', this.#failure);
        this.emit('close');
      });
    if (this.fd === null) announce();
    else runLater(one('close', this.fd), announce);
    this.fd = null;
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.#failure = error;
    if (!this.#isBusy) this.#release();
    return this;
  }

  /** @param {Function} [callback] */
  close(callback) {
    if (callback) this.once('close', callback);
    this.destroy();
  }
}

module.exports = { ReadStream };
