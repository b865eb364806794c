// https://streams.spec.whatwg.org/#rs
'use strict';

const {
  INTERNAL, Deferred, checkInternal, countBytes, expose, ignore, methodOf, promising, react, readStrategy, resolved,
} = require('./queuing.js');
const { ByteSource, Source, elementSize } = require('./source.js');

/** @type {WeakMap<object, any>} */
const sources = new WeakMap();

/**
 * @param {any} stream
 * @returns {InstanceType<typeof Source>}
 */
function sourceOf(stream) {
  const source = sources.get(stream);
  if (!source) throw new TypeError('Not a ReadableStream');
  return source;
}

/** @param {InstanceType<typeof Source>} source */
function checkOpen(source) {
  if (!source.isOpen) throw new TypeError('The ReadableStream is closed or errored');
  return source;
}

class ReadableStreamDefaultController {
  #source;

  /**
   * @param {unknown} token
   * @param {InstanceType<typeof Source>} source
   */
  constructor(token, source) {
    checkInternal(token);
    this.#source = source;
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  close() {
    checkOpen(this.#source).requestClose();
  }

  /** @param {unknown} chunk */
  enqueue(chunk) {
    checkOpen(this.#source).enqueue(chunk);
  }

  /** @param {unknown} reason */
  error(reason) {
    this.#source.fail(reason);
  }
}

class ReadableByteStreamController {
  #source;

  /**
   * @param {unknown} token
   * @param {InstanceType<typeof ByteSource>} source
   */
  constructor(token, source) {
    checkInternal(token);
    this.#source = source;
  }

  get byobRequest() {
    const source = this.#source;
    const view = source.room();
    if (!view && source.state !== 'closed') return null;
    return {
      view,
      respond: (/** @type {number} */ count) => source.respond(count),
      respondWithNewView: (/** @type {ArrayBufferView} */ written) => source.respond(written.byteLength),
    };
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  close() {
    checkOpen(this.#source).requestClose();
  }

  /** @param {ArrayBufferView} chunk */
  enqueue(chunk) {
    if (!ArrayBuffer.isView(chunk) || !chunk.byteLength) throw new TypeError('A chunk must be a view with bytes in it');
    checkOpen(this.#source).enqueue(chunk);
  }

  /** @param {unknown} reason */
  error(reason) {
    this.#source.fail(reason);
  }
}

/**
 * @param {import('./source.js').Lock} lock
 * @param {(source: InstanceType<typeof Source>) => Promise<any>} action
 */
const whileLocked = ({ source }, action) =>
  source ? action(source) : Promise.reject(new TypeError('The reader was released'));

/**
 * @param {InstanceType<typeof Source>} source
 * @param {any} [view]
 * @param {number} [minimum]
 */
const readResult = (source, view, minimum) =>
  new Promise((resolve, reject) => {
    /** @type {import('./source.js').ReadRequest} */
    const request = {
      view,
      minimum,
      filled: 0,
      onChunk: (value) => resolve({ done: false, value }),
      onClose() {
        const length = Math.floor((request.filled ?? 0) / (view ? elementSize(view) : 1));
        resolve({ done: true, value: view && new view.constructor(view.buffer, view.byteOffset, length) });
      },
      onError: reject,
    };
    source.read(request);
  });

/** What both kinds of reader have. */
class Reader {
  #lock;

  /** @param {InstanceType<typeof Source>} source */
  constructor(source) {
    this.#lock = source.acquire();
  }

  /** @param {Reader} reader */
  static lockOf(reader) {
    return reader.#lock;
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  /** @param {unknown} reason */
  cancel(reason) {
    return whileLocked(this.#lock, (source) => source.cancel(reason));
  }

  releaseLock() {
    this.#lock.source?.release();
  }
}

class ReadableStreamDefaultReader extends Reader {
  /** @param {unknown} stream */
  constructor(stream) {
    super(sourceOf(stream));
  }

  read() {
    return whileLocked(Reader.lockOf(this), readResult);
  }
}

class ReadableStreamBYOBReader extends Reader {
  /** @param {unknown} stream */
  constructor(stream) {
    if (!(sourceOf(stream) instanceof ByteSource)) throw new TypeError('A BYOB reader needs a byte stream');
    super(sourceOf(stream));
  }

  /** @param {ArrayBufferView} view */
  read(view, { min = 1 } = {}) {
    if (!ArrayBuffer.isView(view) || !(min >= 1) || min * elementSize(view) > view.byteLength) {
      return Promise.reject(new TypeError('read() needs a view with room for at least `min` elements'));
    }
    return whileLocked(Reader.lockOf(this), (source) => readResult(source, view, min * elementSize(view)));
  }
}

/**
 * @param {InstanceType<typeof Source>} source
 * @returns {ReadableStream}
 */
function streamFor(source) {
  const stream = new ReadableStream(INTERNAL, source);
  source.start();
  return stream;
}

/**
 * @param {InstanceType<typeof Source>} source
 * @returns {ReadableStream[]}
 */
function tee(source) {
  const { closed } = source.acquire();
  const cancelled = new Deferred();
  /** @type {unknown[]} */
  const reasons = [];
  let cancelCount = 0;
  let isReading = false;
  let mustReadAgain = false;
  /** @type {import('./source.js').ReadRequest} */
  const request = {
    // A turn later, so that an error of the source is not overtaken by its chunk.
    onChunk: (chunk) =>
      react(resolved(), () => {
        mustReadAgain = false;
        for (const branch of branches) branch.enqueue(chunk);
        isReading = false;
        if (mustReadAgain) pull();
      }),
    onClose() {
      for (const branch of branches) branch.requestClose();
      if (cancelCount < 2) cancelled.resolve();
    },
    onError: ignore,
  };
  const pull = () => {
    mustReadAgain = isReading;
    isReading = true;
    if (!mustReadAgain) source.read(request);
    return resolved();
  };
  /** @param {number} index */
  const cancelFor = (index) => (/** @type {unknown} */ reason) => {
    reasons[index] = reason;
    if (++cancelCount === 2) cancelled.resolve(source.cancel(reasons));
    return cancelled.promise;
  };
  const isBytes = source instanceof ByteSource;
  const strategy = readStrategy(undefined, isBytes ? 0 : 1);
  const branches = [0, 1].map((index) => new (isBytes ? ByteSource : Source)({ pull, cancel: cancelFor(index) }, strategy));
  react(closed.promise, undefined, (reason) => {
    for (const branch of branches) branch.fail(reason);
    if (cancelCount < 2) cancelled.resolve();
  });
  return branches.map(streamFor);
}

/**
 * @param {InstanceType<typeof Source>} source
 * @param {boolean} preventCancel
 */
function iterate(source, preventCancel) {
  const lock = source.acquire();
  /** @type {Promise<any> | undefined} */
  let last;
  /** @param {() => any} step */
  const inTurn = (step) => (last = last ? react(last, step, step) : step());
  const next = () =>
    new Promise((resolve, reject) => {
      const done = { done: true, value: undefined };
      if (!lock.source) return resolve(done);
      return source.read({
        onChunk: (value) => resolve({ done: false, value }),
        onClose: () => resolve((source.release(), done)),
        onError: (reason) => reject((source.release(), reason)),
      });
    });
  /** @param {unknown} value */
  const leave = (value) => {
    const cancelled = lock.source && !preventCancel ? source.cancel(value) : resolved();
    lock.source?.release();
    return react(cancelled, () => ({ done: true, value }));
  };
  return {
    next: () => inTurn(next),
    return: (/** @type {unknown} */ value) => inTurn(() => leave(value)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

class ReadableStream {
  /**
   * @param {any} [underlying]
   * @param {any} [strategy]
   */
  constructor(underlying = {}, strategy = {}) {
    if (underlying === INTERNAL) {
      sources.set(this, strategy);
      return;
    }
    const { type, autoAllocateChunkSize = 0 } = underlying;
    if (type !== undefined && String(type) !== 'bytes') throw new TypeError(`'${type}' is not a type of stream`);
    if (type && strategy?.size !== undefined) throw new RangeError('A byte stream takes no size function');
    const start = methodOf(underlying, 'start');
    const pull = promising(methodOf(underlying, 'pull'));
    /** @type {import('./source.js').Algorithms} */
    const algorithms = {
      start: () => start?.(controller),
      pull: () => pull(controller),
      cancel: promising(methodOf(underlying, 'cancel')),
    };
    const bytes = type && new ByteSource(algorithms, { ...readStrategy(strategy, 0), size: countBytes });
    const source = bytes ? Object.assign(bytes, { autoAllocateBytes: autoAllocateChunkSize }) : new Source(algorithms, readStrategy(strategy, 1));
    const controller = new (bytes ? ReadableByteStreamController : ReadableStreamDefaultController)(INTERNAL, source);
    sources.set(this, source);
    source.start();
  }

  /** @param {any} iterable */
  static from(iterable) {
    const iterator = (iterable[Symbol.asyncIterator] ?? iterable[Symbol.iterator]).call(iterable);
    const pull = async () => {
      const { done, value } = await iterator.next();
      if (done) source.requestClose();
      else source.enqueue(iterable[Symbol.asyncIterator] ? value : await value);
    };
    const source = new Source({ pull, cancel: promising(methodOf(iterator, 'return')) }, readStrategy(undefined, 0));
    return streamFor(source);
  }

  get locked() {
    return sourceOf(this).lock !== null;
  }

  /** @param {unknown} reason */
  cancel(reason) {
    const source = sourceOf(this);
    return source.lock ? Promise.reject(new TypeError('The ReadableStream is locked')) : source.cancel(reason);
  }

  /** @param {{ mode?: string }} [options] */
  getReader(options = undefined) {
    const mode = options?.mode;
    if (mode !== undefined && String(mode) !== 'byob') throw new TypeError(`'${mode}' is not a mode of reader`);
    return mode ? new ReadableStreamBYOBReader(this) : new ReadableStreamDefaultReader(this);
  }

  /**
   * @param {{ readable: unknown, writable: unknown }} pair
   * @param {object} [options]
   */
  pipeThrough({ readable, writable }, options = undefined) {
    sourceOf(readable);
    react(require('./pipe.js').pipe(sourceOf(this), writable, options), undefined, ignore);
    return readable;
  }

  /**
   * @param {unknown} destination
   * @param {object} [options]
   */
  pipeTo(destination, options = undefined) {
    try {
      return require('./pipe.js').pipe(sourceOf(this), destination, options);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  tee() {
    return tee(sourceOf(this));
  }

  /** @param {{ preventCancel?: boolean }} [options] */
  values(options = undefined) {
    return iterate(sourceOf(this), Boolean(options?.preventCancel));
  }
}

Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, {
  value: ReadableStream.prototype.values,
  writable: true,
  configurable: true,
});

module.exports = { sourceOf, sources, streamFor, tee };
expose(module.exports, {
  ReadableStream, ReadableStreamDefaultReader, ReadableStreamBYOBReader, ReadableStreamDefaultController, ReadableByteStreamController,
});
