// `compare` measures both models, and really crashes and hangs a tab in each.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isSanitized } from '../support/daemon.mjs';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

const compare = (...args) => run(tabloop, ['compare', ...args], { timeout: 300_000 });

test('a crash takes the other tabs with it only when they are threads', async (t) => {
  const charts = path.join(scratchDir(t), 'charts.html');
  const { status, stdout, stderr } = await compare('--tabs', '3', '--json', '--html', charts);
  assert.equal(status, 0, stderr);
  const { version, models, httpThreads, pageLock } = JSON.parse(stdout);
  assert.equal(version, 1);
  assert.deepEqual([models.process.survivorsAfterCrash, models.process.survivorsAfterHang], [2, 2]);
  assert.deepEqual([models.thread.survivorsAfterCrash, models.thread.survivorsAfterHang], [0, 2]);
  for (const key of ['openMs', 'memoryPerTabKiB', 'roundTripUs', 'contextSwitches', 'jobsPerSecond']) {
    assert.ok(models.process[key] > 0 && models.thread[key] > 0, key);
  }
  assert.ok(httpThreads.pool.connections < 20 && httpThreads.perRequest.connections > 300);
  assert.equal(pageLock.on.framesDuringLongTask, 0);
  // A sanitizer can make one frame outlast the task.
  if (!isSanitized) assert.ok(pageLock.off.framesDuringLongTask > 0);

  const drawn = await run(tabloop, ['run', charts, '--fail-on-error', '--eval', 'document.querySelectorAll(".bar").length']);
  assert.equal(drawn.stdout, '22\n');
  assert.doesNotMatch(fs.readFileSync(charts, 'utf8'), /(src|href)="http/);
});

test('the table ends each part with a conclusion', async (t) => {
  const page = path.join(scratchDir(t, { 'my page.html': '<p>Text<script>setInterval(() => {}, 50)</script>' }), 'my page.html');
  const { stdout } = await compare('--tabs', '2', '--page', page);
  assert.match(stdout, /Tabs alive after one crashes +1 +0\n/);
  assert.match(stdout, /a crash left 1 of the other tabs alive, and with threads it left 0\./);
});

test('a wrong count or page is refused', async () => {
  assert.deepEqual(await compare('--tabs', '1').then(({ status, stderr }) => [status, stderr]), [2, 'tabloop: --tabs takes 2 to 1024, not 1\n']);
  assert.equal((await compare('--page', 'absent.html')).status, 3);
});
