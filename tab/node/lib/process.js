// `process`, and how it ends. The loop calls the other exports.
'use strict';
const native = require('NodeNative');
const EventEmitter = require('./events.js');

const { mainPath, pid, isNode10 } = native.describe();
const UNFINISHED_AWAIT_STATUS = 13;
const FAILED_HANDLER_STATUS = 7;

/** @param {boolean} isError */
function outputStream(isError) {
  return Object.assign(new EventEmitter(), {
    fd: isError ? 2 : 1,
    /** @type {(chunk: string | Uint8Array, ...rest: unknown[]) => boolean} */
    write(chunk, ...rest) {
      native.print(require('./buffer.js').toBytes(chunk, rest[0]).toString(), isError);
      const callback = rest.at(-1);
      if (typeof callback === 'function') native.nextTick(callback, null);
      return true;
    },
  });
}

/** @param {[number, number]} [since] */
function hrtime(since = [0, 0]) {
  const nanoseconds = Math.round(performance.now() * 1e6) - since[0] * 1e9 - since[1];
  return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(performance.now() * 1e6));

/** @param {string} text */
const printError = (text) => native.print(`${text}\n`, true);

// The versions are those whose loops these are.
const version = isNode10 ? '10.24.1' : '20.0.0';

const process = Object.assign(new EventEmitter(), {
  [Symbol.toStringTag]: 'process',
  title: 'tabloop',
  version: `v${version}`,
  versions: { node: version },
  platform: 'linux',
  pid,
  argv: ['tabloop', mainPath],
  execArgv: [],
  env: native.environment(),
  exitCode: undefined,
  stdout: outputStream(false),
  stderr: outputStream(true),
  nextTick: native.nextTick,
  cwd: native.cwd,
  hrtime,
  uptime: () => performance.now() / 1000,
  /** @param {number} [status] */
  exit(status) {
    if (status !== undefined) process.exitCode = status;
    mainModule = undefined;
    emitExit();
    native.exit(process.exitCode ?? 0, true);
  },
  /** @param {string | Error} warning */
  emitWarning(warning, name = 'Warning') {
    const error = typeof warning === 'string' ? Object.assign(new Error(warning), { name }) : warning;
    native.nextTick(() => {
      printError(`(node) ${error.name}: ${error.message}`);
      process.emit('warning', error);
    });
  },
});

let isExiting = false;
/** @type {Promise<unknown> | undefined} */
let mainModule;

/** @param {Promise<unknown>} promise */
function watchMainModule(promise) {
  mainModule = promise;
}

function emitExit() {
  if (isExiting) return;
  isExiting = true;
  if (native.isPending(mainModule) && process.exitCode === undefined) {
    printError('The loop ran out of work while a top-level await was still waiting');
    process.exitCode = UNFINISHED_AWAIT_STATUS;
  }
  try {
    process.emit('exit', process.exitCode ?? 0);
  } catch (error) {
    onUncaught(error);
  }
}

/** @param {unknown} error */
function printUncaught(error) {
  printError(`Uncaught ${native.format(error)}`);
}

/** @param {unknown} error */
function onUncaught(error, origin = 'uncaughtException') {
  try {
    process.emit('uncaughtExceptionMonitor', error, origin);
    if (process.emit('uncaughtException', error, ...(isNode10 ? [] : [origin]))) return;
  } catch (second) {
    printUncaught(second);
    native.exit(FAILED_HANDLER_STATUS, true);
  }
  process.exitCode = 1;
  emitExit();
  printUncaught(error);
  native.exit(process.exitCode, true);
}

function emitBeforeExit() {
  try {
    process.emit('beforeExit', process.exitCode ?? 0);
  } catch (error) {
    onUncaught(error);
  }
}

/** @type {Map<Promise<unknown>, unknown>} */
const unreported = new Map();
/** @type {WeakSet<Promise<unknown>>} */
const reported = new WeakSet();
/** @type {Promise<unknown>[]} */
const handledLate = [];

/**
 * @param {Promise<unknown>} promise
 * @param {unknown} reason
 * @param {boolean} isHandled
 */
function trackRejection(promise, reason, isHandled) {
  if (!isHandled) unreported.set(promise, reason);
  else if (!unreported.delete(promise) && reported.delete(promise)) handledLate.push(promise);
}

/**
 * @param {Promise<unknown>} promise
 * @param {unknown} reason
 */
function reportRejection(promise, reason) {
  reported.add(promise);
  if (process.emit('unhandledRejection', reason, promise)) return;
  // Only since Node 15 does it end the process.
  if (isNode10) return process.emitWarning(native.format(reason), 'UnhandledPromiseRejectionWarning');
  const message = `A promise was rejected with ${native.format('%O', reason)}, and nothing handled it`;
  const error =
    reason instanceof Error ? reason : require('./errors.js').coded(Error, 'ERR_UNHANDLED_REJECTION', message);
  onUncaught(error, 'unhandledRejection');
}

/** What the main module throws is an uncaught exception, whichever promises the engine carried it in. @param {unknown} error */
function failMainModule(error) {
  for (const [promise, reason] of unreported) if (Object.is(reason, error)) unreported.delete(promise);
  native.nextTick(onUncaught, error, 'unhandledRejection');
}

/** Runs once both queues are empty. Gives whether they may have filled again. */
function reportRejections() {
  if (mainModule && unreported.has(mainModule)) failMainModule(unreported.get(mainModule));
  const hadAny = handledLate.length > 0 || unreported.size > 0;
  const reports = [
    ...handledLate.splice(0).map((promise) => () => process.emit('rejectionHandled', promise)),
    ...[...unreported].map(
      ([promise, reason]) =>
        () =>
          unreported.delete(promise) && reportRejection(promise, reason),
    ),
  ];
  for (const report of reports) {
    try {
      report();
    } catch (error) {
      onUncaught(error);
    }
  }
  return hadAny;
}

const finish = () => native.exit(process.exitCode ?? 0, false);

module.exports = {
  process,
  emitBeforeExit,
  emitExit,
  emitWarning: process.emitWarning,
  finish,
  onUncaught,
  reportRejections,
  trackRejection,
  watchMainModule,
};
