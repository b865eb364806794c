// node:url, as far as modules need it to find their own files.
'use strict';

/** @param {string} path */
const fileHref = (path) =>
  `file://${encodeURI(require('./path.js').resolve(path)).replace(/[#?]/g, encodeURIComponent)}`;

/** @param {string | URL} url */
function fileURLToPath(url) {
  const match = /^file:\/\/(?:localhost)?(\/[^?#]*)/.exec(String(url));
  if (!match) throw require('./errors.js').coded(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  return decodeURIComponent(match[1]);
}

/** @param {string} path */
const pathToFileURL = (path) => new URL(fileHref(path));

module.exports = { fileHref, fileURLToPath, pathToFileURL };
