// Streams from and into the bodies of body.c.
'use strict';

const { promising, react, readStrategy, resolved } = require('./queuing.js');
const { sourceOf, sources, streamFor, tee } = require('./readable.js');
const { ByteSource } = require('./source.js');

/**
 * @typedef {object} BodyBytes
 * @property {() => Promise<Uint8Array | undefined>} read
 * @property {() => void} cancel
 * @property {(chunk: unknown) => void} push
 * @property {() => void} end
 * @property {(reason: unknown) => void} fail
 */

exports.react = react;
exports.isStream = (/** @type {object} */ value) => sources.has(value);
exports.isDisturbed = (/** @type {object} */ stream) => sourceOf(stream).isDisturbed;
exports.isUnusable = (/** @type {object} */ stream) => sourceOf(stream).isDisturbed || sourceOf(stream).lock !== null;
exports.split = (/** @type {object} */ stream) => tee(sourceOf(stream));

/**
 * @param {BodyBytes} body
 * @param {boolean} isUsed then C is reading the bytes, and the stream is only for show
 */
exports.open = (body, isUsed) => {
  const pull = () => react(body.read(), (chunk) => (chunk ? source.enqueue(chunk) : source.requestClose()));
  const source = new ByteSource({ pull, cancel: promising(() => body.cancel()) }, readStrategy(undefined, 0));
  if (isUsed) source.acquire();
  source.isDisturbed = isUsed;
  return streamFor(source);
};

/**
 * @param {object} stream
 * @param {BodyBytes} body
 */
exports.drain = (stream, body) => {
  const source = sourceOf(stream);
  const onError = (/** @type {unknown} */ reason) => body.fail(reason);
  /** @type {import('./source.js').ReadRequest} */
  const request = {
    onChunk(chunk) {
      try {
        body.push(chunk);
        react(resolved(), () => source.read(request));
      } catch (error) {
        onError(error);
      }
    },
    onClose: () => body.end(),
    onError,
  };
  source.acquire();
  source.read(request);
};
