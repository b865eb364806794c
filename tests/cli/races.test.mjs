import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { root, run, scratchDir, serve, tabloop } from '../support/lib.mjs';

async function races(args, options) {
  const result = await run(tabloop, ['races', '--json', ...args], { timeout: 60_000, ...options });
  assert.ok(result.stdout, result.stderr);
  const report = JSON.parse(result.stdout);
  return { ...result, ...report, orders: report.outcomes?.map(({ lines }) => lines.join(' ')).sort() };
}

const script = (t, source) =>
  path.join(scratchDir(t, { 'script.js': `const log = console.log;\n${source}` }), 'script.js');
const MESSAGE = 'const { port1, port2 } = new MessageChannel(); port1.onmessage = ({ data }) => log(data);';

const RULES = {
  'sources interleave, and each keeps its own order': [
    `${MESSAGE} setTimeout(log, 0, 't'); port2.postMessage('m1'); port2.postMessage('m2');`,
    ['m1 m2 t', 'm1 t m2', 't m1 m2'],
  ],
  'a frame may come before or after a timer that is due within its period': [
    "requestAnimationFrame(() => log('frame')); setTimeout(log, 5, 'near'); setTimeout(log, 100, 'far');",
    ['frame near far', 'near frame far'],
  ],
  'a millisecond may pass before a message is taken': [
    `${MESSAGE} port2.postMessage('m'); setTimeout(log, 1, 't');`,
    ['m t', 't m'],
  ],
  'timers keep the order of their deadlines': [
    "setTimeout(log, 20, 'b'); setTimeout(log, 10, 'a'); setTimeout(log, 20, 'c');",
    ['a b c'],
  ],
  'the end of parsing is a task of its own': [
    "document.addEventListener('DOMContentLoaded', () => log('loaded')); setTimeout(log, 0, 't');",
    ['loaded t', 't loaded'],
  ],
  'priorities are strict': [
    "for (const priority of ['background', 'user-blocking']) scheduler.postTask(() => log(priority), { priority });",
    ['user-blocking background'],
  ],
  'an idle callback waits for tasks': ["requestIdleCallback(() => log('idle')); setTimeout(log, 0, 't');", ['t idle']],
  'a worker may take any time': [
    `new Worker(URL.createObjectURL(new Blob(['postMessage(1); postMessage(2)']))).onmessage = ({ data }) => log(data);
     setTimeout(log, 100, 't');`,
    ['1 2 t', '1 t 2', 't 1 2'],
  ],
  'the page can end a worker that never rests': [
    `const worker = new Worker(URL.createObjectURL(new Blob(['postMessage(1); for (;;);'])));
     worker.onmessage = () => setTimeout(() => (worker.terminate(), log('ended')), 5);`,
    ['ended'],
  ],
  'time goes on after a worker has ended': [
    `const start = (source) => new Worker(URL.createObjectURL(new Blob([source])));
     start('postMessage(1)').terminate();
     start('postMessage(2); close()').onmessage = ({ data }) => setTimeout(log, 50, data);`,
    ['2'],
  ],
};

for (const [rule, [source, orders]] of Object.entries(RULES)) {
  test(rule, async (t) => {
    const found = await races([script(t, source)]);
    assert.deepEqual(found.orders, orders);
    assert.equal(found.complete, true);
  });
}

test('random numbers and the date are the same in every schedule', async (t) => {
  const found = await races([
    script(
      t,
      `${MESSAGE} log(Math.random(), Date.now()); port1.onmessage = () => {}; port2.postMessage(0); setTimeout(() => {});`,
    ),
  ]);
  assert.ok(found.explored > 1);
  assert.equal(found.outcomes.length, 1);
  assert.equal(found.status, 0);
});

test('each request reaches the server once, and a stale response is found in the document', async (t) => {
  const requests = [];
  const server = await serve(path.join(root, 'examples/loop'), (request) => void requests.push(request.url));
  t.after(server.close);
  const found = await races([`${server.origin}/stale-response.html`, '--dump-dom']);
  assert.deepEqual(
    found.orders.map((html) => /Results for (\w+)/.exec(html)[1]),
    ['cat', 'catalog'],
  );
  assert.deepEqual(requests.sort(), ['/answers/cat.txt', '/answers/catalog.txt', '/stale-response.html']);
});

test('a Node script sees its own changes to files, and the disk none', async (t) => {
  const files = { 'count.txt': 'x', 'old/kept.txt': 'kept', 'doomed.txt': '' };
  const dir = scratchDir(t, {
    ...files,
    'script.js': `const fs = require('fs');
      fs.appendFileSync('count.txt', 'y');
      fs.unlinkSync('doomed.txt');
      fs.mkdirSync('new/deep', { recursive: true });
      fs.renameSync('old', 'new/deep/moved');
      setTimeout(() => fs.writeFileSync('new/last', 'timer'));
      setImmediate(() => fs.writeFileSync('new/last', 'immediate'));
      process.on('exit', () => console.log(fs.readdirSync('.').join(), ...['count.txt', 'new/deep/moved/kept.txt', 'new/last'].map((name) => fs.readFileSync(name, 'utf8'))));`,
  });
  const found = await races(['--loop', 'node', 'script.js'], { cwd: dir });
  assert.deepEqual(
    found.orders,
    ['immediate', 'timer'].map((last) => `count.txt,new,script.js xy kept ${last}`),
  );
  assert.deepEqual(fs.readdirSync(dir).sort(), ['count.txt', 'doomed.txt', 'old', 'script.js']);
  for (const [name, text] of Object.entries(files)) assert.equal(fs.readFileSync(path.join(dir, name), 'utf8'), text);
});

test('an error that only some schedules throw is an outcome', async (t) => {
  const found = await races([
    '--loop',
    'node',
    script(t, 'let ready; setTimeout(() => { ready = {}; }); setImmediate(() => ready.go);'),
  ]);
  assert.deepEqual(
    found.outcomes.map(({ status, errors }) => [status, /TypeError/.test(errors.join())]),
    [
      [0, false],
      [1, true],
    ],
  );
});

test('a search that is cut says so', async (t) => {
  const file = script(t, `${MESSAGE} for (let i = 0; i < 6; i++) { setTimeout(log, 0, i); port2.postMessage(-i); }`);
  const found = await races([file, '--max-schedules', '7']);
  assert.deepEqual([found.explored, found.complete], [7, false]);
  assert.match((await run(tabloop, ['races', file, '--max-schedules', '7'])).stdout, /not complete.*--max-schedules/);
});

test('the report marks where outcomes part, and sets the three loops side by side', async () => {
  const lesson = path.join(root, 'examples/loop/two-timers.js');
  const list = await run(tabloop, ['races', '--loop', 'node10', lesson]);
  assert.match(list.stdout, /"1 ms passes" instead of[^]*\n {4}timer 1\n {2}> promise 1\n/);
  const columns = await run(tabloop, ['races', '--loop', 'all', lesson]);
  assert.match(columns.stdout, /^browser +node +node10\n[^]*\n {2}promise 1 +promise 1 +timer 2\n/);
  const { loops } = await races(['--loop', 'all', lesson]);
  assert.deepEqual(
    Object.values(loops).map(({ outcomes }) => outcomes.length),
    [1, 1, 2],
  );
});

test('a schedule that is malformed, or that does not fit the run, is named', async (t) => {
  const file = script(t, "log('hello')");
  const malformed = await run(tabloop, ['run', '--schedule', 'first', file]);
  assert.equal(malformed.status, 2);
  assert.match(malformed.stderr, /--schedule/);
  assert.match((await run(tabloop, ['run', '--schedule', '9:9', file])).stderr, /schedule/);
});

test('a late start lets an interval beat twice before a timer that was set to tie with it', async (t) => {
  const source = `let beats = 0;
    const interval = setInterval(() => { log('beat', ++beats); if (beats === 2) clearInterval(interval); }, 1);
    setTimeout(log, 2, 'two');`;
  assert.deepEqual((await races(['--loop', 'node', script(t, source)])).orders, ['beat 1 beat 2 two', 'beat 1 two beat 2']);
});
