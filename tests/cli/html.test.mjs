// The HTML parser against parse5 on seeded tag soup, and on documents as people save them.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { parse, serialize } from 'parse5';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

// No <select>, which parse5 reads by the older rules.
const TAGS = `a b i nobr font p div span li ul dd h1 h2 button form table tbody tr td th caption colgroup col template
  svg math mi desc foreignObject title style script textarea pre br hr input object ruby rt body html head frameset x-y`.split(/\s+/);
const SCRAPS = ['x', ' ', '\n', '\r\n', '&amp', '&notin;', '&#x41', '\0', '<!--c-->', '<!--', '-->', '<!doctype html>', '</>', ' id=1'];

function* soups(seed, count) {
  const below = (limit) => Math.floor((seed = Math.imul(seed, 1664525) + 1013904223 >>> 0) / 2 ** 32 * limit);
  const pick = (items) => items[below(items.length)];
  const piece = () => pick([`<${pick(TAGS)}>`, `<${pick(TAGS)} a=${below(2)}>`, `</${pick(TAGS)}>`, pick(SCRAPS)]);
  while (count--) yield Array.from({ length: 1 + below(24) }, piece).join('');
}

async function evaluate(t, name, content, expression) {
  const { status, stdout, stderr } = await run(tabloop, ['run', '--eval', expression, path.join(scratchDir(t, { [name]: content }), name)]);
  assert.equal(status, 0, stderr);
  return stdout.slice(0, -1);
}

test('tag soup parses as parse5 parses it', async (t) => {
  const inputs = [...soups(Number(process.env.SEED ?? 1), 3000)];
  const trees = JSON.parse(await evaluate(t, 'soups.js', `var inputs = ${JSON.stringify(inputs)};`,
    `inputs.map((input) => new DOMParser().parseFromString(input, 'text/html').documentElement.innerHTML)`));
  const expectedFor = (input) =>
    serialize(parse(input, { scriptingEnabled: false }).childNodes.find((node) => node.tagName), { scriptingEnabled: false });
  const differences = inputs.map((input, index) => ({ input, actual: trees[index], expected: expectedFor(input) }))
    .filter(({ actual, expected }) => actual !== expected);
  assert.deepEqual(differences, []);
});

test('a byte order mark, CRLF and a declared encoding all give the same text', async (t) => {
  const page = (head) => `<!doctype html>\r\n${head}<pre>\r\ncafé\r\n</pre>`;
  const files = [
    Buffer.from(`\ufeff${page('<meta charset=gbk>')}`),
    Buffer.from(`\ufeff${page('')}`, 'utf16le'),
    Buffer.from(page('<meta charset="utf-16">')),
    Buffer.from(page('<meta http-equiv=Content-Type content="text/html; charset = latin1">'), 'latin1'),
  ];
  for (const file of files) assert.equal(await evaluate(t, 'page.html', file, 'document.querySelector("pre").textContent'), 'café\n');
});
