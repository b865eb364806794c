// What the console prints, with Node as the oracle for values.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { root, run, scratchDir, tabloop } from '../support/lib.mjs';

const runScript = (t, source) => run(tabloop, ['run', path.join(scratchDir(t, { 'main.js': source }), 'main.js')]);

test('values are formatted as Node formats them', async (t) => {
  const source = `
    class Point { constructor() { this.x = 1; this.y = { z: { deep: { deeper: 1 } } }; } }
    const loop = { name: 'loop' };
    loop.self = loop;
    const detached = new DataView(new ArrayBuffer(2)), shrunk = new DataView(new ArrayBuffer(4, { maxByteLength: 4 }), 2, 2);
    detached.buffer.transfer();
    shrunk.buffer.resize(1);
    const values = [
      -0, 10n, Symbol('s'), 'plain', ['text', "it's", 'two\\nlines'], [1, , , 4], [], {}, new Point(), loop,
      Object.create(null), Object.assign(Object.create(null), { a: 1 }), new Map([['k', { v: 1 }]]), new Set([1, 2]),
      new Map(), new Date(0), /a/g, Point, class Child extends Point {}, () => {}, async function named() {}, Object(1),
      Promise.resolve(4), new Promise(() => {}), new Uint8Array(3), new ArrayBuffer(2), new WeakSet(),
      new DataView(new ArrayBuffer(1)), detached, shrunk, { inner: new Proxy(new Proxy([1], {}), {}) },
      { 'a-b': 1, [Symbol('key')]: 2, get lazy() { return 1; } }, Array.from({ length: 120 }, (_, i) => i * i),
      Array.from({ length: 26 }, (_, i) => 'abc'.repeat(i % 3 + 1)), [[1, [2, [3, [4]]]]], new Proxy({ seen: 1 }, {}),
      { first: 'a'.repeat(30), second: 'b'.repeat(30), third: 'c'.repeat(30) }, Object.assign([1], { extra: true }),
    ];
    for (const value of values) console.log(value);
    console.log('%s is %d%% %j %o', 'it', '42', { a: 1 }, 'x', 'and more', { b: 2 });
    console.group('group');
    console.log('in\\nside');
    console.groupEnd();
    console.count();
    console.count();
    console.table([{ a: 1, b: 'x' }, { a: 2 }]);
  `;
  const [ours, node] = await Promise.all([runScript(t, source), run(process.execPath, ['-e', source])]);
  assert.equal(ours.stdout, node.stdout);
});

test('an uncaught error shows its stack with file and line', async (t) => {
  const { status, stderr } = await runScript(t, 'function inner() {\n  throw new TypeError("no");\n}\nsetTimeout(function outer() { inner(); });');
  assert.equal(status, 1);
  assert.match(stderr, /Uncaught TypeError: no\n +at inner \(.*main\.js:2:\d+\)\n +at outer \(.*main\.js:4:\d+\)/);
});

test('a local script is named by its path', async (t) => {
  const file = path.join(scratchDir(t, { 'my script #1.js': 'null.x' }), 'my script #1.js');
  assert.ok((await run(tabloop, ['run', file])).stderr.includes(`at ${file}:1:`));
});

test('a syntax error names its place', async (t) => {
  const { status, stderr } = await runScript(t, '\nlet = = 1;');
  assert.equal(status, 1);
  assert.match(stderr, /SyntaxError[^]*main\.js:2/);
});

test('nodes and platform objects show what they hold', async (t) => {
  const { stdout } = await runScript(t, `
    document.body.id = 'top';
    console.log(document.body, new Text('hi'), new URLSearchParams('a=1'), document.querySelectorAll('body'));`);
  assert.equal(stdout, `<body id="top"> #text 'hi' URLSearchParams { 'a' => '1' } NodeList(1) [ <body id="top"> ]\n`);
});

test('the first example prints its steps in order', async () => {
  const { stdout, stderr } = await run(tabloop, ['run', path.join(root, 'examples/tab.html')]);
  assert.equal(stderr, '');
  assert.deepEqual(stdout.match(/^\d/gm), [...'123456']);
});
