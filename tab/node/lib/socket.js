// net.Socket. Which queue each event comes from follows Node, since that is what a script can see of the loop.
'use strict';
const native = require('NodeNative');
const NodeSocket = require('NodeSocket');
const { Buffer, toBytes } = require('./buffer.js');
const { coded, systemError } = require('./errors.js');
const { Readable } = require('./readable.js');
const { one, runLater } = require('./syscalls.js');

const { READABLE, WRITABLE } = NodeSocket;
const EAGAIN = -11;
const HIGH_WATER_BYTES = 16 * 1024;

/** The forms of connect() and listen(), as options and a callback. @type {(args: any[]) => [any, Function | undefined]} */
function parseArguments(args) {
  const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
  const [first, host] = args;
  if (typeof first === 'object' && first) return [first, callback];
  if (typeof first === 'string' && Number.isNaN(Number(first))) return [{ path: first }, callback];
  return [{ port: first, host: typeof host === 'string' ? host : undefined }, callback];
}

/** A name goes to the thread pool; an address only waits a tick. @type {(host: string, done: (error: any, address: string) => void) => void} */
function lookUp(host, done) {
  if (native.isIP(host)) return native.nextTick(done, null, host);
  runLater(one('getaddrinfo', host), (error, /** @type {string[]} */ addresses = []) => {
    const address = addresses.find((each) => native.isIP(each) === 4) ?? addresses[0];
    done(error && coded(Error, 'ENOTFOUND', `getaddrinfo ENOTFOUND ${host}`), address);
  });
}

class Socket extends Readable {
  connecting = false;
  writableEnded = false;
  writableFinished = false;
  writableLength = 0;
  bytesWritten = 0;
  /** @type {any} */
  #handle;
  #isReferenced = true;
  #target = '';
  /** @type {{ bytes: any, callback?: Function }[]} */
  #unsent = [];
  #needsDrain = false;
  #isShutDown = false;
  /** @type {any} */
  #timer;

  /** @param {{ allowHalfOpen?: boolean, fd?: number }} options */
  constructor({ allowHalfOpen = false, fd } = {}) {
    super();
    this.allowHalfOpen = allowHalfOpen;
    if (fd === undefined) return;
    this.#adopt(fd);
    this.#notePeer();
  }

  #notePeer() {
    const { address, family, port } = this.#handle.address(true);
    Object.assign(this, {
      remoteAddress: address,
      remoteFamily: family,
      remotePort: port,
      localPort: this.address().port,
    });
  }

  /** @param {number} descriptor */
  #adopt(descriptor) {
    this.#handle = new NodeSocket(descriptor, (/** @type {number} */ ready) => this.#onReady(ready));
    this.#handle.setReferenced(this.#isReferenced);
    this._read();
  }

  /** Watches for what the socket can use now. */
  _read() {
    const reads = !this.connecting && this._wantsMore;
    this.#handle?.watch((reads ? READABLE : 0) | (this.connecting || this.#unsent.length ? WRITABLE : 0));
  }

  /** @type {(errno: number, syscall: string, suffix?: string) => void} */
  #fail(errno, syscall, suffix = '') {
    this.destroy(systemError(errno, syscall, (code) => `${syscall} ${code}${suffix}`));
  }

  /** @param {any[]} args */
  connect(...args) {
    const [{ path, port, host = 'localhost' }, callback] = parseArguments(args);
    if (callback) this.once('connect', callback);
    this.connecting = true;
    /** @type {(error: unknown, address: string) => void} */
    const open = (error, address) => {
      if (error || this.destroyed) return void this.destroy(error);
      this.#target = path ? ` ${path}` : ` ${address}:${port}`;
      const descriptor = native.connect(address, path ? -1 : port);
      if (descriptor < 0) native.queuePending(() => this.#fail(descriptor, 'connect', this.#target));
      else this.#adopt(descriptor);
    };
    if (path) open(null, path);
    else lookUp(host, open);
    return this;
  }

  /** @param {number} ready */
  #onReady(ready) {
    this.#timer?.refresh();
    if (this.connecting) return this.#onConnected();
    if (ready & READABLE) this.#receive();
    if (ready & WRITABLE) this.#send(native.queuePending);
    this._read();
  }

  #onConnected() {
    const errno = this.#handle.takeError();
    if (errno) return this.#fail(errno, 'connect', this.#target);
    this.connecting = false;
    this.#notePeer();
    this.#send(native.nextTick);
    this.emit('connect');
    this.emit('ready');
    this._read();
  }

  #receive() {
    const result = this.#handle.read();
    if (result === EAGAIN) return;
    if (result < 0) return this.#fail(result, 'read');
    this.push(result === 0 ? null : Buffer.from(result));
  }

  _ended() {
    if (this.writableFinished) this.destroy();
    else if (!this.allowHalfOpen) native.nextTick(() => this.end());
  }

  /** @param {(callback: Function) => void} later how a finished write is reported */
  #send(later) {
    if (this.connecting || !this.#handle) return;
    for (let next; (next = this.#unsent[0]);) {
      const count = this.#handle.write(next.bytes);
      if (count === EAGAIN) return this._read();
      if (count < 0) return this.#fail(count, 'write');
      this.writableLength -= count;
      next.bytes = next.bytes.subarray(count);
      if (next.bytes.length) continue;
      const { callback } = next;
      this.#unsent.shift();
      if (callback) later(() => callback(null));
    }
    if (this.#needsDrain) later(() => this.emit('drain'));
    this.#needsDrain = false;
    if (this.writableEnded) native.nextTick(() => this.#shutDown());
  }

  /** @type {(data: unknown, ...rest: any[]) => boolean} */
  write(data, ...rest) {
    const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
    const bytes = toBytes(data, rest[0]);
    if (this.writableEnded || this.destroyed) {
      const error = this.writableEnded
        ? coded(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end')
        : coded(Error, 'ERR_STREAM_DESTROYED', 'Cannot call write after a stream was destroyed');
      if (callback) native.nextTick(callback, error);
      this.destroy(error);
      return false;
    }
    this.#timer?.refresh();
    this.bytesWritten += bytes.length;
    this.writableLength += bytes.length;
    if (this.#unsent.push({ bytes, callback }) === 1) this.#send(native.nextTick);
    this.#needsDrain ||= this.writableLength >= HIGH_WATER_BYTES;
    return !this.#needsDrain;
  }

  /** @param {any[]} args */
  end(...args) {
    if (typeof args.at(-1) === 'function') this.once('finish', args.pop());
    if (args[0] !== undefined && args[0] !== null) this.write(args[0], args[1]);
    this.writableEnded = true;
    if (!this.#unsent.length) this.#send(native.nextTick);
    return this;
  }

  #shutDown() {
    if (this.#isShutDown || this.destroyed) return;
    this.#isShutDown = true;
    native.queuePending(() => {
      if (this.destroyed) return;
      this.#handle.shutdown();
      native.nextTick(() => {
        this.writableFinished = true;
        this.emit('finish');
        if (this.readableEnded) this.destroy();
      });
    });
  }

  /** @param {unknown} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.connecting = false;
    this.#timer?.close();
    this.#handle?.close();
    this.#handle = undefined;
    if (error) native.nextTick(() => this.emit('error', error));
    native.queueClosing(() => this.emit('close', Boolean(error)));
    this.server?.[Socket.RELEASE]();
    return this;
  }

  /** @type {(delay: number, callback?: Function) => this} */
  setTimeout(delay, callback) {
    this.#timer?.close();
    this.#timer =
      delay > 0
        ? require('./timers.js')
            .setTimeout(() => this.emit('timeout'), delay)
            .unref()
        : undefined;
    return callback ? this.once('timeout', callback) : this;
  }

  /** Every socket sends at once already. */
  setNoDelay() {
    return this;
  }

  address() {
    return this.#handle?.address(false) ?? {};
  }

  ref(isReferenced = true) {
    this.#isReferenced = isReferenced;
    this.#handle?.setReferenced(isReferenced);
    return this;
  }

  unref() {
    return this.ref(false);
  }

  /** A server's method, called when one of its connections is destroyed. */
  static RELEASE = Symbol('release');
}

module.exports = { Socket, lookUp, parseArguments };
