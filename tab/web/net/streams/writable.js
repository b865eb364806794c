// https://streams.spec.whatwg.org/#ws
'use strict';

const {
  INTERNAL, Deferred, Queue, checkInternal, expose, methodOf, promising, react, readStrategy, resolved,
} = require('./queuing.js');

/**
 * @typedef {InstanceType<typeof Deferred>} Pending
 * @typedef {{ ready: Pending, closed: Pending, sink: Sink | null }} Lock
 * @typedef {object} Algorithms
 * @property {() => any} start
 * @property {(chunk: any) => Promise<any>} write
 * @property {() => Promise<any>} close
 * @property {(reason: any) => Promise<any>} abort
 */

const CLOSE = Symbol('close');
const refusal = (/** @type {string} */ why) => Promise.reject(new TypeError(`The WritableStream is ${why}`));

/** The state behind a stream, its controller and its writer. */
class Sink {
  /** @type {'writable' | 'erroring' | 'errored' | 'closed'} */
  state = 'writable';
  /** @type {unknown} */
  error;
  /** @type {Lock | null} */
  lock = null;
  /** @type {AbortController | undefined} */
  aborter;
  #queue = new Queue();
  #writes = new Queue();
  /** @type {Pending | null} */
  #closing = null;
  /** @type {{ pending: Pending, reason: unknown, wasErroring: boolean } | null} */
  #aborting = null;
  #isBusy = true; // with starting, a write or the close
  #isFull;

  /**
   * @param {Algorithms} algorithms
   * @param {import('./queuing.js').Strategy} strategy
   */
  constructor(algorithms, strategy) {
    this.algorithms = algorithms;
    this.strategy = strategy;
    this.#isFull = strategy.highWaterMark <= 0;
  }

  start() {
    react(resolved(this.algorithms.start()), () => this.#rest(), (reason) => this.#stumble(reason));
  }

  get isClosing() {
    return this.#closing !== null;
  }

  get desiredSize() {
    if (this.state === 'writable') return this.strategy.highWaterMark - this.#queue.totalSize;
    return this.state === 'closed' ? 0 : null;
  }

  #updateFullness() {
    if (this.state !== 'writable' || this.isClosing) return;
    const isFull = this.#queue.totalSize >= this.strategy.highWaterMark;
    if (this.lock && isFull && !this.#isFull) this.lock.ready = new Deferred();
    if (!isFull) this.lock?.ready.resolve();
    this.#isFull = isFull;
  }

  #rest() {
    this.#isBusy = false;
    this.#advance();
  }

  /** @param {unknown} reason */
  #stumble(reason) {
    this.fail(reason);
    this.#rest();
  }

  #advance() {
    if (this.#isBusy) return;
    if (this.state === 'erroring') this.#finishErroring();
    if (this.state !== 'writable' || !this.#queue.length) return;
    this.#isBusy = true;
    if (this.#queue.peek() === CLOSE) this.#runClose();
    else this.#runWrite();
  }

  #runWrite() {
    const write = this.#writes.shift();
    const done = () => {
      write.resolve();
      this.#queue.shift();
      this.#updateFullness();
      this.#rest();
    };
    react(this.algorithms.write(this.#queue.peek()), done, (reason) => {
      write.reject(reason);
      this.#stumble(reason);
    });
  }

  #runClose() {
    const done = () => {
      this.#closing?.resolve();
      this.#aborting?.pending.resolve();
      this.state = 'closed';
      this.lock?.closed.resolve();
    };
    react(this.algorithms.close(), done, (reason) => {
      this.#closing?.reject(reason);
      this.#aborting?.pending.reject(reason);
      this.#aborting = null;
      this.#stumble(reason);
    });
  }

  /** @param {unknown} reason */
  fail(reason) {
    if (this.state !== 'writable') return;
    this.state = 'erroring';
    this.error = reason;
    if (this.lock) this.lock.ready = this.lock.ready.rejectQuietly(reason);
    this.#advance();
  }

  #finishErroring() {
    this.state = 'errored';
    this.#queue = new Queue();
    while (this.#writes.length) this.#writes.shift().reject(this.error);
    const finish = () => {
      this.#closing?.reject(this.error);
      this.lock?.closed.rejectQuietly(this.error);
    };
    const aborting = this.#aborting;
    if (!aborting || aborting.wasErroring) {
      aborting?.pending.reject(this.error);
      finish();
      return;
    }
    react(
      this.algorithms.abort(aborting.reason),
      () => aborting.pending.resolve() && finish(),
      (reason) => aborting.pending.reject(reason) && finish(),
    );
  }

  get #hasEnded() {
    return this.state === 'closed' || this.state === 'errored';
  }

  /** @param {unknown} reason */
  abort(reason) {
    if (!this.#hasEnded) this.aborter?.abort(reason);
    if (this.#hasEnded) return resolved();
    const aborting = (this.#aborting ??= { pending: new Deferred(), reason, wasErroring: this.state === 'erroring' });
    this.fail(reason);
    return aborting.pending.promise;
  }

  close() {
    if (this.#hasEnded || this.isClosing) return refusal('closed or errored');
    const closing = (this.#closing = new Deferred());
    if (this.state === 'writable') this.lock?.ready.resolve();
    this.#queue.push(CLOSE);
    this.#advance();
    return closing.promise;
  }

  /** @param {unknown} chunk */
  write(chunk) {
    if (this.state !== 'errored' && (this.isClosing || this.state === 'closed')) return refusal('closed');
    try {
      if (this.state === 'writable') this.#queue.push(chunk, this.strategy.size(chunk));
    } catch (error) {
      this.fail(error);
    }
    if (this.state !== 'writable') return Promise.reject(this.error);
    const write = new Deferred();
    this.#writes.push(write);
    this.#updateFullness();
    this.#advance();
    return write.promise;
  }

  /** @returns {Lock} */
  acquire() {
    if (this.lock) throw new TypeError('The WritableStream is locked');
    const { ready, closed } = (this.lock = { ready: new Deferred(), closed: new Deferred(), sink: this });
    if (this.state === 'erroring' || this.state === 'errored') ready.rejectQuietly(this.error);
    else if (!this.#isFull || this.isClosing) ready.resolve();
    if (this.state === 'closed') closed.resolve();
    if (this.state === 'errored') closed.rejectQuietly(this.error);
    return this.lock;
  }

  release() {
    const { lock } = this;
    if (!lock) return;
    const reason = new TypeError('The writer was released');
    lock.ready = lock.ready.rejectQuietly(reason);
    lock.closed = lock.closed.rejectQuietly(reason);
    lock.sink = this.lock = null;
  }
}

/** @type {WeakMap<object, Sink>} */
const sinks = new WeakMap();

/** @param {any} stream */
function sinkOf(stream) {
  const sink = sinks.get(stream);
  if (!sink) throw new TypeError('Not a WritableStream');
  return sink;
}

class WritableStreamDefaultController {
  #sink;

  /**
   * @param {unknown} token
   * @param {Sink} sink
   */
  constructor(token, sink) {
    checkInternal(token);
    this.#sink = sink;
  }

  get signal() {
    const sink = this.#sink;
    const aborter = (sink.aborter ??= new AbortController());
    if (sink.state === 'erroring' || sink.state === 'errored') aborter.abort(sink.error);
    return aborter.signal;
  }

  /** @param {unknown} reason */
  error(reason) {
    this.#sink.fail(reason);
  }
}

class WritableStreamDefaultWriter {
  #lock;

  /** @param {unknown} stream */
  constructor(stream) {
    this.#lock = sinkOf(stream).acquire();
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  get ready() {
    return this.#lock.ready.promise;
  }

  get desiredSize() {
    if (!this.#lock.sink) throw new TypeError('The writer was released');
    return this.#lock.sink.desiredSize;
  }

  /** @param {unknown} reason */
  abort(reason) {
    return this.#lock.sink?.abort(reason) ?? refusal('no longer locked to this writer');
  }

  close() {
    return this.#lock.sink?.close() ?? refusal('no longer locked to this writer');
  }

  /** @param {unknown} chunk */
  write(chunk) {
    return this.#lock.sink?.write(chunk) ?? refusal('no longer locked to this writer');
  }

  releaseLock() {
    this.#lock.sink?.release();
  }
}

class WritableStream {
  /**
   * @param {any} [underlying]
   * @param {any} [strategy]
   */
  constructor(underlying = {}, strategy = {}) {
    if (underlying === INTERNAL) {
      sinks.set(this, strategy);
      return;
    }
    if (underlying.type !== undefined) throw new RangeError('A WritableStream has no type');
    const start = methodOf(underlying, 'start');
    const write = promising(methodOf(underlying, 'write'));
    /** @type {Algorithms} */
    const algorithms = {
      start: () => start?.(controller),
      write: (chunk) => write(chunk, controller),
      close: promising(methodOf(underlying, 'close')),
      abort: promising(methodOf(underlying, 'abort')),
    };
    const sink = new Sink(algorithms, readStrategy(strategy, 1));
    const controller = new WritableStreamDefaultController(INTERNAL, sink);
    sinks.set(this, sink);
    sink.start();
  }

  get locked() {
    return sinkOf(this).lock !== null;
  }

  /** @param {unknown} reason */
  abort(reason) {
    return sinkOf(this).lock ? refusal('locked') : sinkOf(this).abort(reason);
  }

  close() {
    return sinkOf(this).lock ? refusal('locked') : sinkOf(this).close();
  }

  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }
}

module.exports = { Sink, WritableStream, sinkOf };
expose(module.exports, { WritableStream, WritableStreamDefaultWriter, WritableStreamDefaultController });
