// `races` and --deterministic run a page on a clock that only the loop moves. Whatever a page uses, it must still end.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root, run, serve, tabloop } from '../support/lib.mjs';

const folder = path.join(root, 'tests/cases/console');

test('every browser case runs to its end under a schedule', async (t) => {
  const server = await serve(folder);
  t.after(server.close);
  for (const name of fs.readdirSync(path.join(folder, 'browser')).filter((file) => /\.(js|html)$/.test(file))) {
    const target = name.endsWith('.html') ? `${server.origin}/browser/${name}` : path.join(folder, 'browser', name);
    const { status, stdout, stderr } = await run(tabloop, ['run', '--schedule', '0', target]);
    assert.deepEqual([name, status, stdout !== ''], [name, 0, true], stderr);
  }
});
