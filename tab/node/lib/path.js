// node:path, for POSIX.
'use strict';
const native = require('NodeNative');

/** @param {unknown} path */
function check(path) {
  if (typeof path !== 'string') require('./errors.js').checkString(path, 'path');
  return /** @type {string} */ (path);
}

/** @param {string} path */
const isAbsolute = (path) => check(path).startsWith('/');

/** The names in a path, with each ".." applied where it can be. @param {string} path */
function segments(path) {
  const kept = [];
  for (const name of path.split('/')) {
    if (name === '..' && kept.length && kept.at(-1) !== '..') kept.pop();
    else if (name && name !== '.' && !(name === '..' && isAbsolute(path))) kept.push(name);
  }
  return kept;
}

/** @param {string} path */
function normalize(path) {
  const body = segments(check(path)).join('/');
  if (isAbsolute(path) && !body) return '/';
  return `${isAbsolute(path) ? '/' : ''}${body || '.'}${path.endsWith('/') ? '/' : ''}`;
}

/** @param {string[]} paths */
const join = (...paths) => normalize(paths.filter(check).join('/'));

/** @param {string[]} paths */
function resolve(...paths) {
  const start = paths.findLastIndex(isAbsolute);
  return `/${segments((start < 0 ? [native.cwd(), ...paths] : paths.slice(start)).join('/')).join('/')}`;
}

/**
 * @param {string} from
 * @param {string} to
 */
function relative(from, to) {
  const [here, there] = [from, to].map((path) => segments(resolve(path)));
  let shared = 0;
  while (shared < here.length && here[shared] === there[shared]) shared++;
  return [...here.slice(shared).fill('..'), ...there.slice(shared)].join('/');
}

/** @param {string} path */
function parse(path) {
  const root = isAbsolute(path) ? '/' : '';
  const trimmed = path.replace(/\/+$/, '');
  const slash = trimmed.lastIndexOf('/');
  const base = trimmed.slice(slash + 1);
  const dot = base.lastIndexOf('.');
  const ext = dot > 0 && base !== '..' ? base.slice(dot) : '';
  return {
    root,
    dir: slash > 0 ? trimmed.slice(0, slash) : root,
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

/** @param {Partial<ReturnType<typeof parse>>} parts */
function format({ root = '', dir = '', base = '', ext = '', name = '' }) {
  const file = base || `${name}${ext && !ext.startsWith('.') ? '.' : ''}${ext}`;
  return dir && dir !== root ? `${dir}/${file}` : `${root}${file}`;
}

/** @param {string} path */
function basename(path, suffix = '') {
  const { base } = parse(path);
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

/** @param {string} path */
const dirname = (path) => parse(path).dir || '.';
/** @param {string} path */
const extname = (path) => parse(path).ext;

const path = {
  sep: '/',
  delimiter: ':',
  basename,
  dirname,
  extname,
  format,
  isAbsolute,
  join,
  normalize,
  parse,
  relative,
  resolve,
};
module.exports = Object.assign(path, { posix: path });
