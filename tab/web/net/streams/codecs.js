// The transform streams for text encodings and for compression.
'use strict';

const { expose } = require('./queuing.js');
const { TransformStream } = require('./transform.js');

/** Passes chunks through `write`, then what `end` has left. Empty results are skipped. */
class CodecStream {
  #stream;

  /** @param {{ write: (chunk: any) => { length: number }, end: () => { length: number } }} codec */
  constructor(codec) {
    /**
     * @param {TransformStreamDefaultController} controller
     * @param {{ length: number }} output
     */
    const pass = (controller, output) => output.length && controller.enqueue(output);
    this.#stream = new TransformStream({
      transform: (/** @type {unknown} */ chunk, /** @type {any} */ controller) => pass(controller, codec.write(chunk)),
      flush: (/** @type {any} */ controller) => pass(controller, codec.end()),
    });
  }

  get readable() {
    return this.#stream.readable;
  }

  get writable() {
    return this.#stream.writable;
  }
}

class TextEncoderStream extends CodecStream {
  constructor() {
    const encoder = new (require('TextEncoder'))();
    let firstHalf = '';
    super({
      write(chunk) {
        const text = `${firstHalf}${chunk}`;
        firstHalf = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
        return encoder.encode(firstHalf ? text.slice(0, -1) : text);
      },
      end: () => encoder.encode(firstHalf),
    });
  }

  get encoding() {
    return 'utf-8';
  }
}

class TextDecoderStream extends CodecStream {
  #decoder;

  constructor(label = 'utf-8', options = {}) {
    const decoder = new (require('TextDecoder'))(label, options);
    super({ write: (chunk) => decoder.decode(chunk, { stream: true }), end: () => decoder.decode() });
    this.#decoder = decoder;
  }

  get encoding() {
    return this.#decoder.encoding;
  }

  get fatal() {
    return this.#decoder.fatal;
  }

  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
}

class CompressionStream extends CodecStream {
  /** @param {string} format */
  constructor(format) {
    super(new (require('ZlibCodec'))(format, true));
  }
}

class DecompressionStream extends CodecStream {
  /** @param {string} format */
  constructor(format) {
    super(new (require('ZlibCodec'))(format, false));
  }
}

expose(exports, { TextEncoderStream, TextDecoderStream, CompressionStream, DecompressionStream });
