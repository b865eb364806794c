// Finds, reads and runs modules of both kinds. ../modules.c calls the exports that are about `import`.
'use strict';
const native = require('NodeNative');
const paths = require('./path.js');

/** @typedef {{ id: string, filename: string, path: string, exports: any, loaded: boolean, require?: Function }} Module */

/** @type {Record<string, () => any>} */
const BUILTINS = {
  assert: () => require('./assert.js'),
  'assert/strict': () => require('./assert.js').strict,
  buffer: () => ({ Buffer: require('./buffer.js').Buffer }),
  console: () => console,
  events: () => require('./events.js'),
  fs: () => require('./fs.js'),
  'fs/promises': () => require('./fs.js').promises,
  module: () => ({
    builtinModules: Object.keys(BUILTINS),
    createRequire: (/** @type {string} */ from) => newModule(asPath(from)).require,
  }),
  net: () => require('./net.js'),
  path: () => paths,
  perf_hooks: () => ({ performance }),
  process: () => require('./process.js').process,
  timers: () => require('./timers.js'),
  'timers/promises': () => require('./timers.js').promises,
  url: () => ({
    URL,
    URLSearchParams,
    fileURLToPath: require('./url.js').fileURLToPath,
    pathToFileURL: require('./url.js').pathToFileURL,
  }),
  util: () => require('./util.js'),
};

const ABSENT_BUILTINS =
  `async_hooks child_process cluster constants crypto dgram diagnostics_channel dns domain http http2
  https inspector os punycode querystring readline repl stream string_decoder tls trace_events tty util v8 vm wasi
  worker_threads zlib`.split(/\s+/);

/** @type {Record<string, Module>} */
const cache = Object.create(null);
/** @type {Map<string, unknown>} */
const loadedBuiltins = new Map();
/** @type {{ path?: string, source?: string, module?: Module, isModule?: boolean }} */
const main = {};

/** @type {(code: string, message: string) => Error} */
const failure = (code, message) => require('./errors.js').coded(Error, code, message);
/** @param {string | URL} name */
const asPath = (name) => (String(name).startsWith('file:') ? require('./url.js').fileURLToPath(name) : String(name));

/** Gives "node:NAME" for a built-in, and nothing for a file or a package. @param {string} specifier */
function builtinName(specifier) {
  const name = specifier.replace(/^node:/, '');
  if (Object.hasOwn(BUILTINS, name)) return `node:${name}`;
  if (name === specifier && !ABSENT_BUILTINS.includes(name.split('/')[0])) return undefined;
  const offered = Object.keys(BUILTINS).join(', ');
  throw failure(
    'ERR_UNKNOWN_BUILTIN_MODULE',
    `tabloop does not have Node's built-in module '${name}'. It has ${offered}`,
  );
}

/** @param {string} name */
function loadBuiltin(name) {
  if (!loadedBuiltins.has(name)) loadedBuiltins.set(name, BUILTINS[name.slice('node:'.length)]());
  return loadedBuiltins.get(name);
}

/** @param {string} path */
const isFile = (path) => require('./fs.js').statSync(path, { throwIfNoEntry: false })?.isFile();

/** @param {string} path @returns {string} */
function readSource(path) {
  const text = path === main.path ? main.source : require('./fs.js').readFileSync(path, 'utf8');
  return text.replace(/^\uFEFF/, '').replace(/^#!/, '//');
}

/** @param {string} path */
function readJson(path) {
  try {
    return JSON.parse(readSource(path));
  } catch (error) {
    if (error instanceof SyntaxError) error.message = `${path}: ${error.message}`;
    throw error;
  }
}

/** @param {string} folder */
function readManifest(folder) {
  const path = paths.join(folder, 'package.json');
  return native.perform('access', path, 0) === 0 ? readJson(path) : undefined;
}

/** @param {string} path */
function* foldersAbove(path) {
  for (let folder = path; folder !== '/';) yield (folder = paths.dirname(folder));
}

/** @param {string} path */
function isModuleFile(path) {
  const extension = paths.extname(path).toLowerCase();
  if (extension !== '.js') return extension === '.mjs';
  for (const folder of foldersAbove(path)) {
    const manifest = readManifest(folder);
    if (manifest) return manifest.type === 'module';
  }
  return false;
}

/** @param {string} path @returns {string | undefined} */
function findFile(path) {
  const withEndings = (/** @type {string} */ stem) =>
    ['', '.js', '.json', '/index.js', '/index.json'].map((ending) => stem + ending);
  const [exact, js, json, ...indexes] = withEndings(path);
  const found = [exact, js, json].find(isFile);
  if (found) return found;
  const entry = readManifest(path)?.main;
  return [...(entry ? withEndings(paths.resolve(path, entry)) : []), ...indexes].find(isFile);
}

/**
 * The file that a package's "exports" give for a subpath such as "." or "./sub".
 * @param {any} target
 * @param {string} subpath
 * @param {string} condition
 * @returns {string | undefined}
 */
function findExport(target, subpath, condition) {
  if (typeof target === 'string' || !target) return subpath === '.' ? target : undefined;
  for (const [key, value] of Object.entries(target)) {
    const [before, after] = key.split('*');
    let found;
    if (Array.isArray(target) || ['node', 'default', condition].includes(key))
      found = findExport(value, subpath, condition);
    else if (key === subpath) found = findExport(value, '.', condition);
    else if (after !== undefined && !(subpath in target) && subpath.startsWith(before) && subpath.endsWith(after)) {
      found = findExport(value, '.', condition)?.replaceAll(
        '*',
        subpath.slice(before.length, subpath.length - after.length),
      );
    }
    if (found) return found;
  }
  return undefined;
}

/** @type {(specifier: string, parent: string, condition: string) => string | undefined} */
function findPackageFile(specifier, parent, condition) {
  const name = specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
  for (const folder of foldersAbove(parent)) {
    const root = paths.join(folder, 'node_modules', name);
    const subpath = `.${specifier.slice(name.length)}`;
    const offered = readManifest(root)?.exports;
    const target = offered ? findExport(offered, subpath, condition) : subpath;
    const found = target && findFile(paths.resolve(root, target));
    if (found) return found;
  }
  return undefined;
}

/** @type {(specifier: string, parent: string, condition: 'import' | 'require') => string} */
function resolve(specifier, parent, condition) {
  const builtin = builtinName(specifier);
  if (builtin || specifier === main.path) return builtin ?? specifier;
  const name = asPath(specifier);
  const isPath = /^(\.{1,2}(\/|$)|\/)/.test(name);
  const found = isPath
    ? findFile(paths.resolve(paths.dirname(parent), name))
    : findPackageFile(name, parent, condition);
  if (found) return found === main.path ? found : require('./fs.js').realpathSync(found);
  throw failure(
    condition === 'import' ? 'ERR_MODULE_NOT_FOUND' : 'MODULE_NOT_FOUND',
    `Cannot find module '${specifier}' from ${parent}`,
  );
}

/** @param {string} path */
const compile = (path) => native.compile(readSource(path), path);

/** @param {string} path */
function newModule(path) {
  /** @param {string} specifier */
  const find = (specifier) => {
    if (typeof specifier !== 'string') require('./errors.js').checkString(specifier, 'id');
    return resolve(specifier, path, 'require');
  };
  const requireFrom = Object.assign((/** @type {string} */ specifier) => load(find(specifier)), {
    cache,
    main: main.module,
    resolve: find,
  });
  return { id: path, path: paths.dirname(path), filename: path, exports: {}, loaded: false, require: requireFrom };
}

/** @type {(module: Module, body: Function) => void} */
function run(module, body) {
  cache[module.filename] = module;
  try {
    body.call(module.exports, module.exports, module.require, module, module.filename, module.path);
    module.loaded = true;
  } finally {
    if (!module.loaded) delete cache[module.filename];
  }
}

/** What require() gives for a resolved name. @param {string} name */
function load(name) {
  if (name.startsWith('node:')) return loadBuiltin(name);
  if (cache[name]) return cache[name].exports;
  if (isModuleFile(name)) throw failure('ERR_REQUIRE_ESM', `${name} is an ES module: load it with import()`);
  const loaded = newModule(name);
  run(loaded, name.endsWith('.json') ? () => (loaded.exports = readJson(name)) : compile(name));
  return loaded.exports;
}

/** @type {(specifier: string, parent: string) => string} */
exports.resolveImport = (specifier, parent) => resolve(specifier, parent, 'import');

/** @param {string} path */
const usesModuleSyntax = (path) => /^\s*(import[\s{*"']|export\s)|\bimport\.meta\b|\bawait\b/m.test(readSource(path));

/** A .js file that no package.json speaks for is a module if only that reading makes sense. @param {string} path */
function readsAsModule(path) {
  if (path.startsWith('node:') || /\.(json|cjs)$/.test(path) || cache[path]) return false;
  if (isModuleFile(path)) return true;
  if (!usesModuleSyntax(path)) return false;
  try {
    return !compile(path);
  } catch {
    return true;
  }
}

/**
 * The text of an ES module. What is not one gets a module that passes its exports on.
 * Departs: such a CommonJS file runs now, ahead of the modules that come before it, since only that shows its names.
 * @param {string} name
 */
exports.moduleSource = (name) => {
  if ((name === main.path && main.isModule) || readsAsModule(name)) return readSource(name);
  const exported = load(name);
  const keys = name.endsWith('.json') ? [] : Object.keys(Object(exported));
  const lines = keys
    .filter((key) => key !== 'default')
    .map((key) => JSON.stringify(key))
    .map((key, i) => `const v${i} = all[${key}]; export { v${i} as ${key} };`);
  return `const all = import.meta.load(); export default all; ${lines.join('')}`;
};

/** @type {(meta: object, name: string) => void} */
exports.fillMeta = (meta, name) => {
  if (name.startsWith('node:') || cache[name]) return void Object.assign(meta, { load: () => load(name) });
  const { fileHref } = require('./url.js');
  const resolveFrom = (/** @type {string} */ specifier) =>
    builtinName(specifier) ?? fileHref(resolve(specifier, name, 'import'));
  Object.assign(meta, { dirname: paths.dirname(name), filename: name, resolve: resolveFrom, url: fileHref(name) });
};

/** @type {(path: string, source: string, isModule: boolean) => void} */
exports.runMain = (path, source, isModule) => {
  Object.assign(main, { path, source });
  main.isModule = isModule || readsAsModule(path);
  if (main.isModule) return native.startMainModule(require('./process.js').watchMainModule);
  const module = newModule(path);
  module.id = '.';
  module.require.main = main.module = module;
  run(module, compile(path));
};
