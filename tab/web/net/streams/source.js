// The state behind a ReadableStream, its controller and its reader: https://streams.spec.whatwg.org/#rs-all-abstract-ops
'use strict';

const { Deferred, Queue, ignore, react, resolved } = require('./queuing.js');

/**
 * @typedef {object} ReadRequest
 * @property {(chunk: any) => void} onChunk
 * @property {(emptyView?: any) => void} onClose
 * @property {(reason: any) => void} onError
 * @property {ArrayBufferView} [view] where a BYOB reader wants the bytes
 * @property {number} [filled] how many it has
 * @property {number} [minimum] how many it needs
 *
 * @typedef {{ closed: InstanceType<typeof Deferred>, source: Source | null }} Lock
 * @typedef {{ start?: () => any, pull: () => Promise<any>, cancel: (reason: any) => Promise<any> }} Algorithms
 */

class Source {
  /** @type {'readable' | 'closed' | 'errored'} */
  state = 'readable';
  /** @type {unknown} */
  error;
  /** @type {Lock | null} */
  lock = null;
  queue = new Queue();
  requests = new Queue();
  isDisturbed = false;
  isClosing = false;
  #hasStarted = false;
  #isPulling = false;
  #mustPullAgain = false;

  /**
   * @param {Algorithms} algorithms
   * @param {import('./queuing.js').Strategy} strategy
   */
  constructor(algorithms, strategy) {
    this.algorithms = algorithms;
    this.strategy = strategy;
  }

  start() {
    const begin = () => {
      this.#hasStarted = true;
      this.pullIfNeeded();
    };
    react(resolved(this.algorithms.start?.()), begin, (reason) => this.fail(reason));
  }

  get desiredSize() {
    if (this.state === 'errored') return null;
    return this.state === 'closed' ? 0 : this.strategy.highWaterMark - this.queue.totalSize;
  }

  get isOpen() {
    return this.state === 'readable' && !this.isClosing;
  }

  get wantsMore() {
    return this.isOpen && this.#hasStarted && (this.requests.length > 0 || (this.desiredSize ?? 0) > 0);
  }

  pullIfNeeded() {
    if (!this.wantsMore) return;
    this.#mustPullAgain = this.#isPulling;
    if (this.#isPulling) return;
    this.#isPulling = true;
    const pulled = () => {
      this.#isPulling = false;
      if (this.#mustPullAgain) this.pullIfNeeded();
    };
    react(this.algorithms.pull(), pulled, (reason) => this.fail(reason));
  }

  /** @param {any} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    if (this.requests.length) {
      this.requests.shift().onChunk(chunk);
    } else {
      try {
        this.queue.push(chunk, this.strategy.size(chunk));
      } catch (error) {
        this.fail(error);
        throw error;
      }
    }
    this.pullIfNeeded();
  }

  requestClose() {
    if (!this.isOpen) return;
    this.isClosing = true;
    if (!this.queue.length) this.close();
  }

  close() {
    this.state = 'closed';
    this.lock?.closed.resolve();
    while (this.requests.length) this.requests.shift().onClose();
  }

  /** @param {unknown} reason */
  fail(reason) {
    if (this.state !== 'readable') return;
    this.state = 'errored';
    this.error = reason;
    this.queue = new Queue();
    this.lock?.closed.rejectQuietly(reason);
    while (this.requests.length) this.requests.shift().onError(reason);
  }

  /** @param {unknown} reason */
  cancel(reason) {
    this.isDisturbed = true;
    if (this.state !== 'readable') return this.state === 'closed' ? resolved() : Promise.reject(this.error);
    this.close();
    this.queue = new Queue();
    return react(this.algorithms.cancel(reason), ignore);
  }

  afterTaking() {
    if (this.isClosing && !this.queue.length) this.close();
    else this.pullIfNeeded();
  }

  /** @param {ReadRequest} request */
  read(request) {
    this.isDisturbed = true;
    if (this.state === 'closed') {
      request.onClose();
    } else if (this.state === 'errored') {
      request.onError(this.error);
    } else if (this.queue.length) {
      const chunk = this.queue.shift();
      this.afterTaking();
      request.onChunk(chunk);
    } else {
      this.requests.push(request);
      this.pullIfNeeded();
    }
  }

  /** @returns {Lock} */
  acquire() {
    if (this.lock) throw new TypeError('The ReadableStream is locked');
    this.lock = { closed: new Deferred(), source: this };
    if (this.state === 'closed') this.lock.closed.resolve();
    if (this.state === 'errored') this.lock.closed.rejectQuietly(this.error);
    return this.lock;
  }

  release() {
    const { lock } = this;
    if (!lock) return;
    const reason = new TypeError('The reader was released');
    lock.closed = lock.closed.rejectQuietly(reason);
    lock.source = this.lock = null;
    while (this.requests.length) this.requests.shift().onError(reason);
  }
}

/** @param {any} view */
const elementSize = (view) => view.BYTES_PER_ELEMENT ?? 1;

/** Departs: buffers are copied from and written into, never detached. */
class ByteSource extends Source {
  autoAllocateBytes = 0;

  /** @param {any} chunk */
  enqueue(chunk) {
    if (!this.isOpen) return;
    this.queue.push(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength).slice(), chunk.byteLength);
    this.#serve();
  }

  /** @param {ReadRequest} request */
  read(request) {
    if (this.state !== 'readable') {
      super.read(request);
      return;
    }
    this.isDisturbed = true;
    this.requests.push(request);
    this.#serve();
  }

  /** Where the source may write for the first reader, or null. */
  room() {
    const request = this.requests.peek();
    if (request && !request.view && this.autoAllocateBytes) {
      Object.assign(request, { view: new Uint8Array(this.autoAllocateBytes), filled: 0, minimum: 1 });
    }
    if (!request?.view) return null;
    const { view, filled } = request;
    return new Uint8Array(view.buffer, view.byteOffset + filled, view.byteLength - filled);
  }

  /** @param {number} count bytes that were written into room() */
  respond(count) {
    if (this.state !== 'readable') return;
    this.requests.peek().filled += count;
    this.#serve();
  }

  /** @param {any} request */
  #fill(request) {
    for (let room; this.queue.length && (room = this.room())?.length; ) {
      const chunk = this.queue.peek();
      const count = Math.min(room.length, chunk.length);
      room.set(chunk.subarray(0, count));
      request.filled += count;
      if (count < chunk.length) this.queue.replaceFirst(chunk.subarray(count), chunk.length - count);
      else this.queue.shift();
    }
  }

  /** @param {any} request */
  #answer({ view, filled, onChunk }) {
    const spare = filled % elementSize(view);
    if (spare) this.queue.push(new Uint8Array(view.buffer, view.byteOffset + filled - spare, spare).slice(), spare);
    onChunk(new view.constructor(view.buffer, view.byteOffset, (filled - spare) / elementSize(view)));
  }

  #serve() {
    for (let request; (request = this.requests.peek()); ) {
      if (request.view) this.#fill(request);
      if (request.view ? request.filled < request.minimum : !this.queue.length) break;
      this.requests.shift();
      if (request.view) this.#answer(request);
      else request.onChunk(this.queue.shift());
    }
    if (this.state === 'readable') this.afterTaking();
  }
}

module.exports = { ByteSource, Source, elementSize };
