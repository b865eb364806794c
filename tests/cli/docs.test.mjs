// Runs the commands that the README and the docs show.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isSanitized, site } from '../support/daemon.mjs';
import { buildsByHand, shellBlocks } from '../support/docs.mjs';
import { root, run, scratchDir, tabloop } from '../support/lib.mjs';

const SHOP = `<!doctype html><title>Shop</title><button id="add">Add</button><ul class="basket"></ul>
<script>add.onclick = () => { document.querySelector('.basket').innerHTML = '<li>Tea'; };</script>`;
const isBuiltByDev = tabloop === path.join(root, 'build/tabloop') && fs.existsSync(path.join(root, 'build/.built'));

/** Goes on once the daemon listens, as a person would, and ends it with the block. */
const inBackground = (command) => `${command.replace(/ &$/, '')} 2>daemon.log &
daemon=$!; trap 'kill $daemon; wait $daemon' EXIT
until grep -qs 'listening at' daemon.log; do kill -0 $daemon; sleep 0.05; done`;

/** What must differ from the docs' text: a test stays on loopback, takes no fixed port, and can't run itself. */
function adapt(written, origin) {
  const command = written
    .replaceAll('https://example.org', origin)
    .replace(/--host \S+/, '--host 127.0.0.1')
    .replace(/--port \d+/, '--port 0')
    .replace(/^\.\/dev test$/, './dev test cli/console');
  assert.doesNotMatch(command.replaceAll(origin, ''), /:\/\//, 'an example may name no host but https://example.org');
  if (command.includes('tabloop serve')) return inBackground(command);
  // Status 1 says that a race was found.
  return command.startsWith('tabloop races') ? `${command} || [ $? = 1 ]` : command;
}

/** A folder with the files that the examples speak of. */
function readersFolder(t) {
  const dir = scratchDir(t, { 'page.html': SHOP, 'dist/index.html': SHOP });
  fs.cpSync(path.join(root, 'examples'), path.join(dir, 'examples'), { recursive: true });
  return dir;
}

for (const { page, commands } of shellBlocks.filter((block) => !buildsByHand(block))) {
  const usesDev = commands.some((command) => command.startsWith('./dev'));
  const skip = (isSanitized && 'other suites cover these commands') || (usesDev && !isBuiltByDev && 'not the build of ./dev');
  test(`${page}: ${commands[0]}`, { skip }, async (t) => {
    const origin = await site(t, { 'index.html': SHOP });
    const dir = readersFolder(t);
    const { status, stdout, stderr } = await run('bash', ['-exo', 'pipefail', '-c', commands.map((command) => adapt(command, origin)).join('\n')], {
      cwd: usesDev ? root : dir,
      env: {
        ...process.env,
        PATH: `${path.dirname(tabloop)}:${process.env.PATH}`,
        TABLOOP_SOCKET: path.join(dir, 'socket'),
        secret: 'only-this-test-knows-this-token',
      },
      detached: true,
      timeout: 300_000,
    });
    assert.equal(status, 0, `${stdout.slice(-2000)}${stderr}`);
  });
}

test('every link between the pages leads to a file', () => {
  const pages = ['README.md', ...fs.readdirSync(path.join(root, 'docs')).map((name) => `docs/${name}`)].filter((name) => name.endsWith('.md'));
  const broken = pages.flatMap((page) => [...fs.readFileSync(path.join(root, page), 'utf8').matchAll(/\]\(([\w./-]+)[)#]/g)]
    .filter(([, target]) => !fs.existsSync(path.join(root, path.dirname(page), target)))
    .map(([, target]) => `${page}: ${target}`));
  assert.deepEqual(broken, []);
});
