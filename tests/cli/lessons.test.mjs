// Each lesson in examples/loop has exactly the outcomes that docs/event-loop.md gives it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { root, run, tabloop } from '../support/lib.mjs';

const folder = path.join(root, 'examples/loop');
const ALL = ['browser', 'node', 'node10'];
const NODES = ['node', 'node10'];
const ONE_BY_ONE = 'timer 1, promise 1, timer 2, promise 2';

const LESSONS = [
  ['error-stack.js', ALL, ['bad input, at parse, at load, at start']],
  ['stack-overflow.js', ALL, ['RangeError, the loop goes on']],
  ['promise-and-timeout.js', ALL, ['synchronous, executor, first then, second then, timeout']],
  ['await-ticks.js', ['browser', 'node'], ['work starts, script ends, after one await, link 1, after two, link 2, timeout']],
  ['mutation-observer.js', ['browser'], ['script ends, 2 changes, promise, timeout']],
  ['object-observe.js', ALL, ['script ends, update items, add coupon, promise, timeout'], '--legacy-apis'],
  ['microtask-before-frame.js', ['browser'], ['the frame has: set by a microtask']],
  ['stale-response.html', ['browser'], ['Results for catalog', 'Results for cat'], '--eval', 'result.textContent'],
  ['timeout-or-immediate.js', NODES, ['timeout, immediate', 'immediate, timeout']],
  ['immediate-after-io.js', NODES, ['immediate, timeout']],
  ['two-timers.js', ['browser', 'node'], [ONE_BY_ONE]],
  ['two-timers.js', ['node10'], ['timer 1, timer 2, promise 1, promise 2', ONE_BY_ONE]],
  ['next-tick.js', NODES, ['script, nextTick, promise, timeout']],
  ['six-phases.js', ['node'], ['1. timers, 2. pending callbacks, 4. poll, 5. check, 6. close callbacks']],
];

for (const [name, loops, expected, ...options] of LESSONS) {
  for (const loop of loops) {
    test(`${name} under the ${loop} loop`, async () => {
      const args = [path.join(folder, name), '--loop', loop, ...options];
      const search = await run(tabloop, ['races', '--json', ...args], { timeout: 60_000 });
      const { outcomes, complete } = JSON.parse(search.stdout);
      assert.deepEqual(outcomes.map(({ lines }) => lines.join(', ')), expected);
      assert.equal(complete, true);
      assert.equal(search.status, expected.length > 1 ? 1 : 0);
      for (const { lines, schedule } of outcomes) {
        assert.equal((await run(tabloop, ['run', '--schedule', schedule, ...args])).stdout, `${lines.join('\n')}\n`);
      }
      const { stdout } = await run(tabloop, ['run', ...args]);
      assert.ok(expected.includes(stdout.trimEnd().replaceAll('\n', ', ')), stdout);
    });
  }
}

test('no lesson is left out', () => {
  const files = fs.readdirSync(folder).filter((name) => path.extname(name));
  assert.deepEqual([...new Set(LESSONS.map(([name]) => name))].sort(), files.sort());
});
