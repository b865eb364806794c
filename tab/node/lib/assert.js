// node:assert and node:assert/strict
'use strict';
const { inspect } = require('../../js/inspect.js');
const { deepEqual } = require('./equality.js');

/** @typedef {string | Error | undefined} Message */

class AssertionError extends Error {
  name = 'AssertionError';
  code = 'ERR_ASSERTION';

  /** @param {{ message?: string, actual?: unknown, expected?: unknown, operator?: string }} details */
  constructor({ message, ...details }) {
    super(message);
    Object.assign(this, details);
  }
}

/** @type {(message: Message, fallback: string, details?: object) => never} */
function raise(message, fallback, details) {
  throw message instanceof Error ? message : new AssertionError({ message: message ?? fallback, ...details });
}

/** @type {(value: unknown, message?: Message) => void} */
function ok(value, message) {
  if (!value)
    raise(message, 'The expression evaluated to a falsy value', { actual: value, expected: true, operator: '==' });
}

/** Each makes an assertion and its opposite. @type {[string, string, string, (a: any, b: any) => boolean][]} */
const COMPARISONS = [
  // eslint-disable-next-line eqeqeq
  ['equal', 'notEqual', 'be loosely equal', (a, b) => a == b || Object.is(a, b)],
  ['strictEqual', 'notStrictEqual', 'be strictly equal', Object.is],
  ['deepEqual', 'notDeepEqual', 'be loosely deep-equal', (a, b) => deepEqual(a, b, false)],
  ['deepStrictEqual', 'notDeepStrictEqual', 'be strictly deep-equal', (a, b) => deepEqual(a, b, true)],
  ['match', 'doesNotMatch', 'match', (text, pattern) => typeof text === 'string' && pattern.test(text)],
];

/** @type {(operator: string, wording: string, holds: (a: unknown, b: unknown) => boolean) => Function} */
const comparison =
  (operator, wording, holds) =>
  (/** @type {unknown} */ actual, /** @type {unknown} */ expected, /** @type {Message} */ message) => {
    if (holds(actual, expected)) return;
    raise(message, `Expected values ${wording}:\n\n${inspect(actual)}\n${inspect(expected)}\n`, {
      actual,
      expected,
      operator,
    });
  };

/** @type {(error: any, expected: any) => boolean} */
function fits(error, expected) {
  if (expected === undefined) return true;
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === 'function') {
    const isErrorClass = expected === Error || expected.prototype instanceof Error;
    return isErrorClass ? error instanceof expected : expected(error) === true;
  }
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])];
  return keys.every((key) =>
    expected[key] instanceof RegExp ? expected[key].test(error?.[key]) : deepEqual(error?.[key], expected[key], true),
  );
}

/** @typedef {(thrown: unknown[], expected?: any, message?: Message) => void} Judge `thrown` is empty if nothing was */

/** @type {Judge} */
function expectFailure(thrown, expected, message) {
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  if (!thrown.length) raise(message, 'Missing expected exception.', { expected });
  if (!fits(thrown[0], expected))
    raise(message, `The error is not the expected one: ${thrown[0]}`, { actual: thrown[0], expected });
}

/** @type {Judge} */
function expectSuccess(thrown, expected, message) {
  if (thrown.length)
    raise(typeof expected === 'string' ? expected : message, `Got unwanted exception: ${thrown[0]}`, {
      actual: thrown[0],
    });
}

/** @type {(judge: Judge) => (run: Function, ...rest: any[]) => void} */
const judgeCall =
  (judge) =>
  (run, ...rest) => {
    const thrown = [];
    try {
      run();
    } catch (error) {
      thrown.push(error);
    }
    judge(thrown, ...rest);
  };

/** @type {(judge: Judge) => (work: any, ...rest: any[]) => Promise<void>} */
const judgePromise =
  (judge) =>
  async (work, ...rest) => {
    judge(
      await (typeof work === 'function' ? work() : work).then(
        () => [],
        (/** @type {unknown} */ error) => [error],
      ),
      ...rest,
    );
  };

/** @type {Record<string, any>} */
const methods = {
  AssertionError,
  ok,
  fail: (/** @type {Message} */ message) => raise(message, 'Failed'),
  ifError: (/** @type {any} */ value) =>
    ok(value === null || value === undefined, `ifError got unwanted exception: ${value?.message ?? inspect(value)}`),
  throws: judgeCall(expectFailure),
  doesNotThrow: judgeCall(expectSuccess),
  rejects: judgePromise(expectFailure),
  doesNotReject: judgePromise(expectSuccess),
};
for (const [name, opposite, wording, holds] of COMPARISONS) {
  methods[name] = comparison(name, `to ${wording}`, holds);
  methods[opposite] = comparison(opposite, `not to ${wording}`, (a, b) => !holds(a, b));
}

const strict = Object.assign(ok.bind(null), methods, {
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});

module.exports = Object.assign(ok, methods, { strict: Object.assign(strict, { strict }) });
