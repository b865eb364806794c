// node:fs and node:fs/promises
'use strict';
const native = require('NodeNative');
const { Buffer, toBytes } = require('./buffer.js');
const constants = require('./constants.js');
const { checkCallback, coded, wrongType } = require('./errors.js');
const paths = require('./path.js');
const { one, runLater, runNow, runPromised } = require('./syscalls.js');

/** @typedef {import('./syscalls.js').Operation} Operation */

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, S_IFMT, S_IFREG, S_IFDIR, S_IFLNK } = constants;
const CHUNK_BYTES = 64 * 1024;

/** @param {any} path */
function toPath(path) {
  if (path?.protocol === 'file:') return require('./url.js').fileURLToPath(path);
  if (typeof path !== 'string' && !Buffer.isBuffer(path))
    throw wrongType('path', 'string or an instance of Buffer or URL', path);
  if (path.includes('\0'))
    throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', "The argument 'path' must be without null bytes");
  return String(path);
}

/** @param {string | number} flags */
function toFlags(flags) {
  if (typeof flags === 'number') return flags;
  if (!/^(r|[wa]x?)s?\+?$/.test(flags))
    throw coded(TypeError, 'ERR_INVALID_ARG_VALUE', `The argument 'flags' is invalid. Received '${flags}'`);
  const kind = flags[0] === 'r' ? 0 : O_CREAT | (flags[0] === 'w' ? O_TRUNC : O_APPEND);
  return kind | (flags.includes('x') ? O_EXCL : 0) | (flags.includes('+') ? O_RDWR : kind ? O_WRONLY : O_RDONLY);
}

/** @type {(options: any) => Record<string, any>} */
const toOptions = (options) => (typeof options === 'string' ? { encoding: options } : (options ?? {}));
/** @param {unknown} position */
const toPosition = (position) => (typeof position === 'number' ? position : -1);

/** @param {number} fd */
function toDescriptor(fd) {
  if (!Number.isInteger(fd)) throw wrongType('fd', 'number', fd);
  return fd;
}

class Stats {
  mode = 0;

  /** @param {Record<string, number>} fields */
  constructor(fields) {
    const [atime, mtime, ctime] = [fields.atimeMs, fields.mtimeMs, fields.ctimeMs].map(
      (ms) => new Date(Math.round(ms)),
    );
    Object.assign(this, fields, { atime, mtime, ctime });
  }

  isFile() {
    return (this.mode & S_IFMT) === S_IFREG;
  }

  isDirectory() {
    return (this.mode & S_IFMT) === S_IFDIR;
  }

  isSymbolicLink() {
    return (this.mode & S_IFMT) === S_IFLNK;
  }
}

/** Gives undefined instead of failing with one of `codes`. @type {(operation: Operation, ...codes: string[]) => Operation} */
function* tolerate(operation, ...codes) {
  try {
    return yield* operation;
  } catch (/** @type {any} */ error) {
    if (!codes.includes(error.code)) throw error;
    return undefined;
  }
}

/** @type {(file: any, flags: string, mode: number | undefined, use: (fd: number) => Operation) => Operation} */
function* withFile(file, flags, mode, use) {
  if (typeof (file?.fd ?? file) === 'number') return yield* use(file.fd ?? file);
  const fd = yield* operations.open(file, flags, mode);
  try {
    return yield* use(fd);
  } finally {
    yield ['close', fd];
  }
}

/** A file that knows its size needs no read to find its end. @param {number} fd @returns {Operation} */
function* readAll(fd) {
  const stats = yield* operations.fstat(fd);
  const size = stats.isFile() ? stats.size : 0;
  const chunks = [];
  for (let total = 0; !size || total < size;) {
    const chunk = Buffer.from(yield ['read', fd, size ? size - total : CHUNK_BYTES, -1]);
    if (!chunk.length) break;
    chunks.push(chunk);
    total += chunk.length;
  }
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}

/** @type {(fd: number, bytes: any, position: number) => Operation} */
function* writeSome(fd, bytes, position) {
  if (fd !== 1 && fd !== 2) return yield ['write', fd, bytes, position];
  native.print(bytes.toString(), fd === 2);
  return bytes.length;
}

/** @type {(path: string, mode: number) => Operation} */
function* makeFolders(path, mode) {
  const made = yield* tolerate(one('mkdir', path, mode), 'ENOENT', 'EEXIST');
  if (made === 0) return path;
  if ((yield* operations.stat(path, { throwIfNoEntry: false }))?.isDirectory()) return undefined;
  const first = yield* makeFolders(paths.dirname(path), mode);
  yield ['mkdir', path, mode];
  return first ?? path;
}

/** @type {(name: string) => (path: any, options?: any) => Operation} */
const statWith = (name) =>
  function* (path, options) {
    const fields = yield* tolerate(
      one(name, toPath(path)),
      ...(options?.throwIfNoEntry === false ? ['ENOENT', 'ENOTDIR'] : []),
    );
    return fields && new Stats(fields);
  };

/** @type {Record<string, (...args: any[]) => Operation>} */
const operations = {
  stat: statWith('stat'),
  lstat: statWith('lstat'),
  *fstat(fd) {
    return new Stats(yield ['fstat', toDescriptor(fd)]);
  },
  *open(path, flags = 'r', mode = 0o666) {
    return yield ['open', toPath(path), toFlags(flags), mode];
  },
  *close(fd) {
    yield ['close', toDescriptor(fd)];
  },
  *read(fd, buffer, offset = 0, length = buffer.byteLength - offset, position = null) {
    const chunk = Buffer.from(yield ['read', toDescriptor(fd), length, toPosition(position)]);
    return chunk.copy(toBytes(buffer), offset);
  },
  *write(fd, data, ...rest) {
    if (typeof data === 'string')
      return yield* writeSome(toDescriptor(fd), toBytes(data, rest[1]), toPosition(rest[0]));
    const [offset = 0, length = Infinity, position] = rest;
    return yield* writeSome(toDescriptor(fd), toBytes(data).subarray(offset, offset + length), toPosition(position));
  },
  *readFile(file, options) {
    const { encoding, flag = 'r' } = toOptions(options);
    const bytes = yield* withFile(file, flag, undefined, readAll);
    return encoding ? bytes.toString(encoding) : bytes;
  },
  *writeFile(file, data, options) {
    const { encoding, flag = 'w', mode } = toOptions(options);
    const bytes = toBytes(data, encoding);
    yield* withFile(file, flag, mode, function* (fd) {
      for (let done = 0; done < bytes.length;) done += yield* writeSome(fd, bytes.subarray(done), -1);
    });
  },
  appendFile: (file, data, options) => operations.writeFile(file, data, { flag: 'a', ...toOptions(options) }),
  *copyFile(from, to) {
    yield* operations.writeFile(to, yield* operations.readFile(from));
  },
  *access(path, mode = constants.F_OK) {
    yield ['access', toPath(path), mode];
  },
  *unlink(path) {
    yield ['unlink', toPath(path)];
  },
  *rmdir(path) {
    yield ['rmdir', toPath(path)];
  },
  *rename(from, to) {
    yield ['rename', toPath(from), toPath(to)];
  },
  *realpath(path) {
    return (yield ['realpath', toPath(path)])[0];
  },
  *mkdir(path, options) {
    const { recursive = false, mode = 0o777 } = typeof options === 'number' ? { mode: options } : toOptions(options);
    if (recursive) return yield* makeFolders(paths.resolve(toPath(path)), mode);
    yield ['mkdir', toPath(path), mode];
    return undefined;
  },
  *mkdtemp(prefix) {
    for (;;) {
      const path = toPath(prefix) + Math.random().toString(36).slice(2, 8).padEnd(6, '0');
      if ((yield* tolerate(one('mkdir', path, 0o700), 'EEXIST')) === 0) return path;
    }
  },
  *readdir(path, options) {
    const names = (yield ['scandir', toPath(path)]).sort();
    if (!options?.withFileTypes) return names;
    const entries = [];
    for (const name of names)
      entries.push(Object.assign(yield* operations.lstat(paths.join(toPath(path), name)), { name }));
    return entries;
  },
  *rm(path, options = {}) {
    const stats = yield* operations.lstat(path, { throwIfNoEntry: !options.force });
    if (!stats) return;
    if (!stats.isDirectory() || !options.recursive) return yield* operations.unlink(path);
    for (const name of yield* operations.readdir(path)) yield* operations.rm(paths.join(toPath(path), name), options);
    yield* operations.rmdir(path);
  },
};

/** @param {number} fd */
function fileHandle(fd) {
  /** @type {(name: string) => (...args: any[]) => Promise<any>} */
  const bound =
    (name) =>
    (...args) =>
      runPromised(operations[name](fd, ...args));
  return {
    fd,
    ...Object.fromEntries(['close', 'readFile', 'writeFile', 'appendFile'].map((name) => [name, bound(name)])),
    stat: bound('fstat'),
    read: async (buffer = Buffer.alloc(16384), /** @type {any[]} */ ...rest) => ({
      bytesRead: await bound('read')(buffer, ...rest),
      buffer,
    }),
    write: async (/** @type {any} */ buffer, /** @type {any[]} */ ...rest) => ({
      bytesWritten: await bound('write')(buffer, ...rest),
      buffer,
    }),
  };
}

/** @type {Record<string, any>} */
const promises = { constants };
/** @type {Record<string, any>} */
const fs = { constants, promises, Stats };

for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = (/** @type {any[]} */ ...args) => runNow(operation(...args));
  fs[name] = (/** @type {any[]} */ ...args) => {
    const callback = name === 'close' && args.length < 2 ? () => {} : args.pop();
    checkCallback(callback, 'cb');
    const extra = name === 'read' || name === 'write' ? [args[1]] : [];
    runLater(operation(...args), (error, value) =>
      value === undefined ? callback(error) : callback(null, value, ...extra),
    );
  };
  if (!['open', 'close', 'read', 'write', 'fstat'].includes(name)) {
    promises[name] = (/** @type {any[]} */ ...args) => runPromised(operation(...args));
  }
}

promises.open = (/** @type {any[]} */ ...args) => runPromised(operations.open(...args)).then(fileHandle);

/** @type {(path: unknown, options?: any) => unknown} */
fs.createReadStream = (path, options) => {
  const { ReadStream } = require('./read_stream.js');
  return new ReadStream(toPath(path), operations.open(path, options?.flags), toOptions(options));
};

/** @param {unknown} path */
fs.existsSync = (path) => {
  try {
    return fs.accessSync(path) === undefined;
  } catch {
    return false;
  }
};

module.exports = fs;
