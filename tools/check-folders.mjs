// Holds each folder to the ones before it, and each source file to the build's lists.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const ORDER = [
  'base/', 'threads/', 'ipc/', 'tab/trace/', 'tab/loop/', 'tab/net/', 'tab/dom/', 'tab/html/', 'tab/css/', 'tab/text/',
  'tab/image/', 'tab/layout/', 'tab/paint/', 'tab/js/', 'tab/web/', 'tab/node/', 'tab/devtools/', 'tab/', 'browser/',
];

/** @param {string} file */
const rank = (file) => ORDER.findIndex((folder) => file.startsWith(folder));

const files = execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard'], { encoding: 'utf8' })
  .split('\n').filter((file) => fs.existsSync(file));
const listed = new Set(files.filter((file) => /\.(mk|am)$/.test(file))
  .flatMap((file) => fs.readFileSync(file, 'utf8').split(/\s+/)));

const problems = [];
for (const file of files.filter((each) => rank(each) >= 0 && /\.(c|h|def|js|css|html)$/.test(each))) {
  if (!listed.has(file)) problems.push(`${file}: no local.mk lists it`);
  for (const [, header] of fs.readFileSync(file, 'utf8').matchAll(/^#include ["<](.*)[">]/gm)) {
    const needed = header === 'quickjs.h' ? rank('tab/js/') : rank(header);
    if (needed > rank(file)) problems.push(`${file}: includes ${header}, which comes after ${ORDER[rank(file)]}`);
  }
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
