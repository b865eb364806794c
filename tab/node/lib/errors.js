// Errors with Node's codes, and the argument checks that throw them.
'use strict';
const native = require('NodeNative');

/**
 * @param {new (message: string) => Error} Kind
 * @param {string} code
 * @param {string} message
 * @returns {Error & Record<string, any>}
 */
function coded(Kind, code, message) {
  return Object.assign(new Kind(message), { code });
}

/** @param {any} value */
function describe(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value === 'object') return `an instance of ${value.constructor?.name ?? 'Object'}`;
  return `type ${typeof value} (${require('../../js/inspect.js').inspect(value)})`;
}

/**
 * @param {string} name
 * @param {string} wanted
 * @param {unknown} value
 */
function wrongType(name, wanted, value) {
  const message = `The "${name}" argument must be of type ${wanted}. Received ${describe(value)}`;
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE', message);
}

/** @param {unknown} value */
function checkCallback(value, name = 'callback') {
  if (typeof value !== 'function') throw wrongType(name, 'function', value);
}

/**
 * @param {unknown} value
 * @param {string} name
 */
function checkString(value, name) {
  if (typeof value !== 'string') throw wrongType(name, 'string', value);
}

/** Where libuv words an error differently from the C library. @type {Record<string, string>} */
const DESCRIPTIONS = {
  EEXIST: 'file already exists',
  EISDIR: 'illegal operation on a directory',
  EADDRINUSE: 'address already in use',
};

/**
 * @param {number} errno below zero
 * @param {string} syscall
 * @param {(code: string, description: string) => string} word
 */
function systemError(errno, syscall, word) {
  const [code, description] = native.errorName(-errno);
  const error = new Error(word(code, DESCRIPTIONS[code] ?? description.toLowerCase()));
  return /** @type {Error & Record<string, any>} */ (Object.assign(error, { errno, code, syscall }));
}

/** @param {AbortSignal} signal */
function abortError(signal) {
  return Object.assign(new Error('The operation was aborted', { cause: signal.reason }), {
    name: 'AbortError',
    code: 'ABORT_ERR',
  });
}

module.exports = { abortError, checkCallback, checkString, coded, systemError, wrongType };
