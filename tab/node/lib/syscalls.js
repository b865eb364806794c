// Runs an operation that is written once, as a generator of system calls, in any of fs's three styles.
'use strict';
const native = require('NodeNative');
const { systemError } = require('./errors.js');

/**
 * @typedef {[name: string, ...args: any[]]} Call
 * @typedef {Generator<Call, any, any>} Operation
 */

/** @type {(...call: Call) => any} */
const perform = native.describe().hasScratchFiles ? require('./scratch.js').perform : native.perform;

/** @type {(call: Call, errno: number) => Error} */
function failureOf([name, path, dest], errno) {
  const names = { ...(typeof path === 'string' && { path }), ...(typeof dest === 'string' && { dest }) };
  const quoted = Object.values(names)
    .map((each) => ` '${each}'`)
    .join(' ->');
  return Object.assign(
    systemError(errno, name, (code, description) => `${code}: ${description}, ${name}${quoted}`),
    names,
  );
}

/** @type {(operation: Operation, call: Call, result: any) => IteratorResult<Call>} */
function resume(operation, call, result) {
  return typeof result === 'number' && result < 0 ? operation.throw(failureOf(call, result)) : operation.next(result);
}

/** @param {Operation} operation */
function runNow(operation) {
  let step = operation.next();
  while (!step.done) step = resume(operation, step.value, perform(...step.value));
  return step.value;
}

/**
 * Each system call goes to the thread pool, and so takes at least a turn of the loop.
 * What is wrong with the arguments is thrown at once.
 * @param {Operation} operation
 * @param {(error: unknown, value?: any) => void} done
 */
function runLater(operation, done) {
  /** @param {Call} call */
  const submit = (call) =>
    native.submit(
      call[0],
      (/** @type {unknown} */ result) => {
        let step;
        try {
          step = resume(operation, call, result ?? perform(...call));
        } catch (error) {
          return done(error);
        }
        return step.done ? done(null, step.value) : submit(step.value);
      },
      ...call.slice(1),
    );
  const first = operation.next();
  if (first.done) native.nextTick(done, null, first.value);
  else submit(first.value);
}

/** @type {(operation: Operation) => Promise<any>} */
const runPromised = (operation) =>
  new Promise((resolve, reject) => {
    runLater(operation, (error, value) => (error ? reject(error) : resolve(value)));
  });

/** @type {(...call: Call) => Operation} */
function* one(...call) {
  return yield call;
}

module.exports = { one, runLater, runNow, runPromised };
