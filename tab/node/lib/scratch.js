// For `races`: the same system calls, but what the script changes stays in memory, and is gone for the next schedule.
'use strict';
const native = require('NodeNative');
const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, S_IFMT, S_IFDIR, S_IFREG } = require('./constants.js');
const paths = require('./path.js');

const [ENOENT, EEXIST, ENOTDIR, EISDIR, ENOTEMPTY] = [-2, -17, -20, -21, -39];
const real = native.perform;

/**
 * What differs from the disk, by absolute path. A file is read from `place`, which is on the disk until it is written.
 * @type {Map<string, { kind: 'file' | 'folder' | 'gone', place?: string, isCopy?: boolean }>}
 */
const changes = new Map();

/** Links are followed, so that one file has one name. @param {string} path @returns {string} */
function locate(path, followsLast = true) {
  const full = paths.resolve(path);
  if (full === '/') return full;
  const own = paths.join(locate(paths.dirname(full)), paths.basename(full));
  return (followsLast && !changes.has(own) && !isHidden(own) && real('realpath', own)[0]) || own;
}

/** Whatever is on the disk under a changed path is out of sight. @param {string} path @returns {boolean} */
const isHidden = (path) => path !== '/' && (changes.has(paths.dirname(path)) || isHidden(paths.dirname(path)));

/** Where a call that only reads should look. @param {string} path */
function placeOf(path) {
  const change = changes.get(path);
  if (!change) return isHidden(path) ? undefined : path;
  return change.kind === 'folder' ? '/' : change.place;
}

/** @type {(name: string, path: string, ...rest: any[]) => any} */
function read(name, path, ...rest) {
  const place = placeOf(path);
  return place ? real(name === 'lstat' && changes.get(path)?.isCopy ? 'stat' : name, place, ...rest) : ENOENT;
}

/** The file's type bits, or an errno. @param {string} path */
function typeOf(path) {
  const status = read('lstat', path);
  return typeof status === 'number' ? status : status.mode & S_IFMT;
}

/** 0 if something could be made at `path`. @param {string} path */
function checkParent(path) {
  const type = typeOf(paths.dirname(path));
  return type === S_IFDIR ? 0 : type < 0 ? type : ENOTDIR;
}

/** @type {(path: string, from: string | undefined) => number} */
function copyIntoMemory(path, from) {
  const copy = real('memfd');
  const original = from ? real('open', from, 0, 0) : undefined;
  if (copy < 0 || original < 0) return Math.min(copy, original ?? 0);
  for (let chunk; from && (chunk = real('read', original, 1 << 20, -1)).byteLength;) real('write', copy, chunk, -1);
  if (from) real('close', original);
  changes.set(path, { kind: 'file', place: `/proc/self/fd/${copy}`, isCopy: true });
  return 0;
}

/** @param {string} path @returns {string[] | number} */
function list(path) {
  const type = typeOf(path);
  if (type !== S_IFDIR) return type < 0 ? type : ENOTDIR;
  const onDisk = changes.has(path) ? [] : real('scandir', path);
  if (typeof onDisk === 'number') return onDisk;
  const changed = [...changes.keys()]
    .filter((each) => paths.dirname(each) === path)
    .map((each) => paths.basename(each));
  return [...new Set([...onDisk, ...changed])].filter((name) => changes.get(paths.join(path, name))?.kind !== 'gone');
}

/** @type {(from: string, to: string) => void} */
function move(from, to) {
  const isFolder = typeOf(from) === S_IFDIR;
  const names = isFolder ? list(from) : [];
  changes.set(to, isFolder ? { kind: 'folder' } : (changes.get(from) ?? { kind: 'file', place: from }));
  for (const name of Array.isArray(names) ? names : []) move(paths.join(from, name), paths.join(to, name));
  changes.set(from, { kind: 'gone' });
}

/** @type {Record<string, (path: string, ...rest: any[]) => any>} */
const calls = {
  stat: (path) => read('stat', path),
  lstat: (path) => read('lstat', path),
  access: (path, mode) => read('access', path, changes.has(path) ? 0 : mode),
  realpath: (path) => (typeOf(path) < 0 ? typeOf(path) : [path]),
  scandir: list,
  open(path, flags, mode) {
    if (!(flags & (O_WRONLY | O_RDWR))) return read('open', path, 0, mode);
    const type = typeOf(path);
    if (type === S_IFDIR) return EISDIR;
    if (type > 0 && flags & O_EXCL) return EEXIST;
    if (type > 0 && type !== S_IFREG) return real('open', '/dev/null', O_RDWR, 0);
    if (type < 0 && (!(flags & O_CREAT) || checkParent(path))) return checkParent(path) || type;
    const failure = changes.get(path)?.isCopy ? 0 : copyIntoMemory(path, type > 0 ? placeOf(path) : undefined);
    return failure || read('open', path, flags & ~(O_CREAT | O_EXCL), mode);
  },
  mkdir: (path) => (typeOf(path) > 0 ? EEXIST : checkParent(path) || (changes.set(path, { kind: 'folder' }), 0)),
  unlink(path) {
    const type = typeOf(path);
    return type < 0 ? type : type === S_IFDIR ? EISDIR : (changes.set(path, { kind: 'gone' }), 0);
  },
  rmdir(path) {
    const names = list(path);
    return typeof names === 'number' ? names : names.length ? ENOTEMPTY : (changes.set(path, { kind: 'gone' }), 0);
  },
  rename(from, given) {
    const to = locate(given, false);
    const failure = Math.min(typeOf(from), checkParent(to));
    if (failure || from === to) return failure;
    if (typeOf(to) === S_IFDIR && typeOf(from) !== S_IFDIR) return EISDIR;
    if (typeOf(to) === S_IFDIR && calls.rmdir(to)) return ENOTEMPTY;
    move(from, to);
    return 0;
  },
};

/** @type {(name: string, ...args: any[]) => any} */
exports.perform = (name, first, ...rest) => {
  if (!calls[name]) return real(name, first, ...rest);
  return calls[name](locate(first, !['lstat', 'unlink', 'rename', 'mkdir', 'rmdir'].includes(name)), ...rest);
};
