// https://streams.spec.whatwg.org/#readable-stream-pipe-to
'use strict';

const { Deferred, ignore, react, resolved } = require('./queuing.js');
const { sinkOf } = require('./writable.js');

/**
 * @param {InstanceType<typeof import('./source.js').Source>} source
 * @param {unknown} destination
 * @param {any} options
 */
exports.pipe = (source, destination, options) => {
  const sink = sinkOf(destination);
  const { preventAbort, preventCancel, preventClose, signal } = options ?? {};
  if (sink.lock) throw new TypeError('The WritableStream is locked');
  const reader = source.acquire();
  const writer = sink.acquire();
  const outcome = new Deferred();
  let lastWrite = resolved();
  let isEnding = false;
  source.isDisturbed = true;

  /** @returns {Promise<void>} */
  const flushed = () => {
    const write = lastWrite;
    return react(write, () => (write === lastWrite ? undefined : flushed()));
  };

  /**
   * @param {() => any} action runs once what was read has been written
   * @param {unknown[]} failure holds the reason, if it has failed
   */
  const end = async (action, ...failure) => {
    if (isEnding) return;
    isEnding = true;
    try {
      if (sink.state === 'writable' && !sink.isClosing) await flushed();
      await action();
    } catch (reason) {
      failure = [reason];
    }
    sink.release();
    source.release();
    signal?.removeEventListener('abort', onAbort);
    if (failure.length) outcome.reject(failure[0]);
    else outcome.resolve();
  };

  const abortSink = (/** @type {unknown} */ reason) => preventAbort || sink.abort(reason);
  const cancelSource = (/** @type {unknown} */ reason) => preventCancel || source.state !== 'readable' || source.cancel(reason);
  const onAbort = () => end(() => Promise.all([abortSink(signal.reason), cancelSource(signal.reason)]), signal.reason);
  const onSourceError = (/** @type {unknown} */ reason) => end(() => abortSink(reason), reason);
  const onSinkError = (/** @type {unknown} */ reason) => end(() => cancelSource(reason), reason);
  const closeSink = () => {
    if (preventClose || sink.isClosing) return undefined;
    return sink.state === 'errored' ? Promise.reject(sink.error) : sink.close();
  };

  /** @type {import('./source.js').ReadRequest} */
  const request = {
    onChunk(chunk) {
      // A turn later, so that the sink never runs inside the source's enqueue().
      const written = react(resolved(), () => {
        const write = sink.write(chunk);
        step();
        return write;
      });
      lastWrite = react(written, undefined, ignore);
    },
    onClose: ignore,
    onError: ignore,
  };
  const step = () => react(writer.ready.promise, () => isEnding || source.read(request), ignore);

  if (signal?.aborted) onAbort();
  else signal?.addEventListener('abort', onAbort);
  if (source.state === 'errored') onSourceError(source.error);
  if (sink.isClosing && sink.state !== 'errored' && source.state === 'readable') onSinkError(new TypeError('The WritableStream is closed'));
  react(writer.closed.promise, undefined, onSinkError);
  react(reader.closed.promise, () => end(closeSink), onSourceError);
  step();
  return outcome.promise;
};
