// Short runs of the seeded fuzzers, which say most under `./dev test asan`. TABLOOP_FUZZ_SEEDS=N runs more seeds.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { randomPage } from '../fuzz/api/random.mjs';
import { root, run, scratchDir, serve, tabloop } from '../support/lib.mjs';

for (let seed = 1; seed <= Number(process.env.TABLOOP_FUZZ_SEEDS ?? 3); seed++) {
  test(`random calls from inside callbacks crash nothing, leak nothing and touch nothing freed (seed ${seed})`, async (t) => {
    const server = await serve(path.join(root, 'tests/fuzz/api'));
    t.after(server.close);
    const clock = process.env.TABLOOP_FUZZ_REAL_TIME ? [] : ['--schedule', '0']; // a schedule makes the run repeat
    const page = `${server.origin}/?seed=${seed}&steps=8000`;
    const { status, stdout, stderr } = await run(tabloop, ['run', ...clock, '--timeout', '200', '--settle', '190', page], { timeout: 210_000 });
    assert.doesNotMatch(stderr, /Sanitizer|runtime error|GLib-CRITICAL/);
    assert.deepEqual([status, stdout], [0, 'done\n'], stderr.slice(-2000));
  });

  test(`pages of random, extreme styles are laid out and painted (seed ${seed})`, async (t) => {
    for (let number = seed * 10; number < seed * 10 + 10; number++) {
      const cwd = scratchDir(t, { 'page.html': randomPage(number) });
      const { status, stderr } = await run(tabloop, ['run', '--viewport', '200x150', '--screenshot', 'out.png', 'page.html'], { cwd, timeout: 60_000 });
      assert.equal(status, 0, `page ${number}: ${stderr}`);
    }
  });
}
