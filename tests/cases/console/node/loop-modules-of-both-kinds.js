// require() and import() find files, JSON and packages, run each once, and name what is missing.
const fs = require('fs');
const files = {
  'lib/index.js': 'console.log("lib runs"); exports.name = require("./name.json").name; exports.isMain = require.main === module;',
  'lib/name.json': '\uFEFF{ "name": "lib" }',
  'esm.mjs': 'import lib, { name } from "./lib/index.js"; import dual from "dual"; export default [lib.name, name, dual, import.meta.url.endsWith("/esm.mjs")];',
  'node_modules/dual/package.json': '{ "exports": { ".": { "import": "./a.mjs", "require": "./b.js" }, "./x/*": "./*.js" } }',
  'node_modules/dual/a.mjs': 'export default "imported";',
  'node_modules/dual/b.js': '#!/usr/bin/env node\nmodule.exports = "required";',
};
for (const [name, text] of Object.entries(files)) {
  fs.mkdirSync(require('path').dirname(name), { recursive: true });
  fs.writeFileSync(name, text);
}
console.log(require('./lib'), require('./lib') === require('./lib/index'), require.main === module);
console.log(require('dual'), require('dual/x/b'));
try { require('./absent'); } catch (error) { console.log(error.code); }
import('./esm.mjs').then((module) => console.log(module.default))
  .then(() => import('./absent.mjs')).catch((error) => console.log(error.code));
