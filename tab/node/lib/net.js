// node:net
'use strict';
const native = require('NodeNative');
const NodeSocket = require('NodeSocket');
const { coded, systemError } = require('./errors.js');
const EventEmitter = require('./events.js');
const { Socket, lookUp, parseArguments } = require('./socket.js');

const EAFNOSUPPORT = -97;

class Server extends EventEmitter {
  /** @type {any} */
  #handle;
  /** @type {string | undefined} */
  #path;
  #options;
  #connectionCount = 0;
  #isReferenced = true;

  /**
   * @param {any} options
   * @param {Function} [listener]
   */
  constructor(options = {}, listener = typeof options === 'function' ? options : undefined) {
    super();
    this.#options = { allowHalfOpen: Boolean(options?.allowHalfOpen) };
    if (listener) this.on('connection', listener);
  }

  get listening() {
    return Boolean(this.#handle);
  }

  /** @param {any[]} args */
  listen(...args) {
    const [{ path, port = 0, host }, callback] = parseArguments(args);
    if (this.#handle)
      throw coded(Error, 'ERR_SERVER_ALREADY_LISTEN', 'Listen method has been called more than once without closing.');
    if (callback) this.once('listening', callback);
    this.#path = path;
    if (host && !path)
      lookUp(host, (error, address) => (error ? this.emit('error', error) : this.#open(address, port)));
    else this.#open(path ?? '::', path ? -1 : port);
    return this;
  }

  /** @type {(address: string, port: number) => void} */
  #open(address, port) {
    const descriptor = native.listen(address, port);
    if (descriptor === EAFNOSUPPORT && address === '::') return this.#open('0.0.0.0', port);
    if (descriptor < 0) {
      const place = port < 0 ? address : `${address}:${port}`;
      const error = systemError(descriptor, 'listen', (code, description) => `listen ${code}: ${description} ${place}`);
      return native.nextTick(() => this.emit('error', error));
    }
    this.#handle = new NodeSocket(descriptor, () => this.#accept());
    this.#handle.setReferenced(this.#isReferenced);
    this.#handle.watch(NodeSocket.READABLE);
    native.nextTick(() => this.#handle && this.emit('listening'));
  }

  #accept() {
    const fd = this.#handle.accept();
    if (fd < 0) return;
    this.#connectionCount++;
    this.emit('connection', Object.assign(new Socket({ ...this.#options, fd }), { server: this }));
  }

  [Socket.RELEASE]() {
    this.#connectionCount--;
    this.#closeIfDrained();
  }

  #closeIfDrained() {
    if (!this.#handle && !this.#connectionCount) native.nextTick(() => this.emit('close'));
  }

  /** @param {Function} [callback] */
  close(callback) {
    const failure = this.#handle ? [] : [coded(Error, 'ERR_SERVER_NOT_RUNNING', 'Server is not running.')];
    if (callback) this.once('close', () => callback(...failure));
    if (this.#handle && this.#path) native.perform('unlink', this.#path);
    this.#handle?.close();
    this.#handle = undefined;
    this.#closeIfDrained();
    return this;
  }

  address() {
    return this.#handle ? (this.#path ?? this.#handle.address(false)) : null;
  }

  /** @param {Function} callback */
  getConnections(callback) {
    native.nextTick(callback, null, this.#connectionCount);
    return this;
  }

  ref(isReferenced = true) {
    this.#isReferenced = isReferenced;
    this.#handle?.setReferenced(isReferenced);
    return this;
  }

  unref() {
    return this.ref(false);
  }
}

/** @param {any[]} args */
const connect = (...args) => new Socket({ allowHalfOpen: args[0]?.allowHalfOpen }).connect(...args);

module.exports = {
  Server,
  Socket,
  connect,
  createConnection: connect,
  createServer: (/** @type {any[]} */ ...args) => new Server(...args),
  isIP: native.isIP,
  isIPv4: (/** @type {string} */ text) => native.isIP(text) === 4,
  isIPv6: (/** @type {string} */ text) => native.isIP(text) === 6,
};
