import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

const runScript = (t, source, options, name = 'script.js') =>
  run(tabloop, ['run', ...options, path.join(scratchDir(t, { [name]: source }), name)]);
const NODE = ['--loop', 'node'];

const ENDINGS = {
  'an uncaught error runs the exit listeners and nothing else': [
    "process.on('exit', console.log); setTimeout(console.log, 9, 'never'); process.nextTick(() => { throw new Error('broken'); }); queueMicrotask(() => console.log('never'));",
    1,
    '1\n',
    /Error: broken\n +at .*script\.js:1/,
  ],
  'an unhandled rejection is one too': ["Promise.reject('why'); setImmediate(console.log, 'never');", 1, '', /'why'/],
  'process.exit() cannot be caught': ["try { process.exit(7); } finally { console.log('never'); }", 7, '', /^$/],
  'exitCode holds when the loop runs dry': [
    "process.exitCode = 5; process.stdout.write('no line feed');",
    5,
    'no line feed',
    /^$/,
  ],
  'a top-level await that nothing can settle': ['await new Promise(() => {});', 13, '', /top-level await/],
  'a module that throws': ["import path from 'path'; throw new Error(path.sep);", 1, '', /Error: \//],
  'a syntax error names its line': ['\n\nlet let;', 1, '', /SyntaxError[^]*script\.js:3/],
  'a built-in that is not here is named': ["require('node:child_process');", 1, '', /built-in module 'child_process'/],
  'also when it is imported': ["import http from 'http';", 1, '', /built-in module 'http'/],
};

for (const [name, [source, status, stdout, stderr]] of Object.entries(ENDINGS)) {
  test(name, async (t) => {
    const result = await runScript(t, source, NODE);
    assert.deepEqual([result.status, result.stdout], [status, stdout]);
    assert.match(result.stderr, stderr);
  });
}

test('Node 10 only warns of an unhandled rejection', async (t) => {
  const { status, stdout, stderr } = await runScript(
    t,
    "Promise.reject('why'); setImmediate(console.log, 'goes on');",
    ['--loop', 'node10'],
  );
  assert.deepEqual([status, stdout], [0, 'goes on\n']);
  assert.match(stderr, /UnhandledPromiseRejectionWarning: why/);
});

test('a module with a BOM, CRLF and an awkward name runs', async (t) => {
  const { stdout } = await runScript(
    t,
    "\uFEFFimport { basename } from 'path';\r\nconsole.log(basename(import.meta.url));\r\n",
    NODE,
    'a #1 100%.MJS',
  );
  assert.equal(stdout, 'a%20%231%20100%25.MJS\n');
});

test('--timeout ends an endless chain of ticks, and --virtual-time skips an hour', async (t) => {
  assert.equal(
    (await runScript(t, '(function again() { process.nextTick(again); })();', [...NODE, '--timeout', '0.3'])).status,
    124,
  );
  const hour =
    'const start = Date.now(); setTimeout(() => console.log(Math.round((new Date() - start) / 1000)), 3600e3);';
  for (const loop of ['browser', 'node'])
    assert.equal((await runScript(t, hour, ['--loop', loop, '--virtual-time'])).stdout, '3600\n');
});

for (const [source, loop, hint] of [
  ['process.nextTick(() => {})', 'browser', /--loop node/],
  ["require('fs')", 'browser', /--loop node/],
  ['setImmediate(() => {})', 'browser', /--loop node.*--legacy-apis/],
  ['Object.observe({}, () => {})', 'browser', /--legacy-apis/],
  ['Object.observe({}, () => {})', 'node', /--legacy-apis/],
  ["import('node:fs')", 'browser', /--loop node/],
  ["import('fs/promises')", 'browser', /--loop node/],
  ['document.title', 'node', /--loop browser/],
  ['queueMicrotask(() => {})', 'node10', /--loop node/],
]) {
  test(`${source} under the ${loop} loop is told which option it needs`, async (t) => {
    const { status, stderr } = await runScript(t, source, ['--loop', loop]);
    assert.equal(status, 1);
    assert.match(stderr, hint);
  });
}

test('--legacy-apis gives a page setImmediate, and Object.observe sees deletions', async (t) => {
  const { stdout } = await runScript(
    t,
    `const seen = { a: 1, b: 2 };
    Object.observe(seen, (changes) => console.log(changes.map(({ type, name, oldValue }) => [type, name, oldValue]).join(' ')));
    clearImmediate(setImmediate(console.log, 'never'));
    setImmediate((name) => { delete seen[name]; setImmediate(() => console.log(seen)); }, 'a');`,
    ['--legacy-apis'],
  );
  assert.equal(stdout, 'delete,a,1\n{ b: 2 }\n');
});
