// https://streams.spec.whatwg.org/#ts
'use strict';

const { INTERNAL, Deferred, checkInternal, expose, methodOf, promising, react, readStrategy } = require('./queuing.js');
const { streamFor } = require('./readable.js');
const { Source } = require('./source.js');
const { Sink, WritableStream } = require('./writable.js');

/** Joins a sink to a source, and holds writes back while nobody wants what they make. */
class Junction {
  isBlocked = true;
  unblocked = new Deferred();
  started = new Deferred();
  /** @type {Promise<void> | undefined} */
  #ending;

  /**
   * @param {any} transformer
   * @param {unknown} writableStrategy
   * @param {unknown} readableStrategy
   */
  constructor(transformer, writableStrategy, readableStrategy) {
    this.controller = new TransformStreamDefaultController(INTERNAL, this);
    const transform = promising(methodOf(transformer, 'transform') ?? ((chunk) => this.enqueue(chunk)));
    const flush = promising(methodOf(transformer, 'flush'));
    const cancel = promising(methodOf(transformer, 'cancel'));
    const start = () => this.started.promise;
    /** @type {InstanceType<typeof Sink>} */
    this.sink = new Sink(
      {
        start,
        write: (chunk) => this.#write(() => transform(chunk, this.controller)),
        close: () => this.#end(() => flush(this.controller), () => this.source.requestClose()),
        abort: (reason) => this.#end(() => cancel(reason), () => this.source.fail(reason)),
      },
      readStrategy(writableStrategy, 1),
    );
    /** @type {InstanceType<typeof Source>} */
    this.source = new Source(
      {
        start,
        pull: () => this.#setBlocked(false),
        cancel: (reason) => this.#end(() => cancel(reason), () => this.failWriting(reason)),
      },
      readStrategy(readableStrategy, 0),
    );
  }

  /** @param {boolean} isBlocked */
  #setBlocked(isBlocked) {
    this.unblocked.resolve();
    this.unblocked = new Deferred();
    this.isBlocked = isBlocked;
    return this.unblocked.promise;
  }

  /** @param {() => Promise<void>} transform */
  #write(transform) {
    const run = () => {
      if (this.sink.state === 'erroring') throw this.sink.error;
      return react(transform(), undefined, (reason) => this.#rethrow(reason));
    };
    return this.isBlocked ? react(this.unblocked.promise, run) : run();
  }

  /**
   * Whichever side ends first runs the transformer's last step, and then ends the other.
   * @param {() => Promise<void>} lastStep
   * @param {() => void} endOther
   */
  #end(lastStep, endOther) {
    const finish = () => {
      if (this.source.state === 'errored') throw this.source.error;
      endOther();
    };
    return (this.#ending ??= react(lastStep(), finish, (reason) => this.#rethrow(reason)));
  }

  /** @param {unknown} reason */
  #rethrow(reason) {
    this.fail(reason);
    throw reason;
  }

  /** @param {unknown} reason */
  failWriting(reason) {
    this.sink.fail(reason);
    if (this.isBlocked) this.#setBlocked(false);
  }

  /** @param {unknown} reason */
  fail(reason) {
    this.source.fail(reason);
    this.failWriting(reason);
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    if (!this.source.isOpen) throw new TypeError('The readable side is closed or errored');
    try {
      this.source.enqueue(chunk);
    } catch (error) {
      this.#rethrow(error);
    }
    if (!this.source.wantsMore && !this.isBlocked) this.#setBlocked(true);
  }
}

class TransformStreamDefaultController {
  #junction;

  /**
   * @param {unknown} token
   * @param {Junction} junction
   */
  constructor(token, junction) {
    checkInternal(token);
    this.#junction = junction;
  }

  get desiredSize() {
    return this.#junction.source.desiredSize;
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    this.#junction.enqueue(chunk);
  }

  /** @param {unknown} reason */
  error(reason) {
    this.#junction.fail(reason);
  }

  terminate() {
    this.#junction.source.requestClose();
    this.#junction.failWriting(new TypeError('The TransformStream was terminated'));
  }
}

class TransformStream {
  #readable;
  #writable;

  /** @param {any} [transformer] */
  constructor(transformer = {}, writableStrategy = {}, readableStrategy = {}) {
    const junction = new Junction(transformer, writableStrategy, readableStrategy);
    this.#writable = new WritableStream(INTERNAL, junction.sink);
    junction.sink.start();
    this.#readable = streamFor(junction.source);
    junction.started.resolve(methodOf(transformer, 'start')?.(junction.controller));
  }

  get readable() {
    return this.#readable;
  }

  get writable() {
    return this.#writable;
  }
}

module.exports = { TransformStream };
expose(module.exports, { TransformStream, TransformStreamDefaultController });
