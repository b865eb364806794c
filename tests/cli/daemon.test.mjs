// `tabloop serve` and the `tab` commands.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, descendants, descriptorCount, isRunning, isSanitized, residentKiB, site, start, startDaemon, until } from '../support/daemon.mjs';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

// TABLOOP_SCALE=1 runs the two scale tests at their full size.
const scaled = (count) => Math.round(count * Number(process.env.TABLOOP_SCALE ?? (isSanitized ? 0.02 : 0.05)));

const FORM = `<title>Order</title><input id=crop value="sweet "><button onclick="out.textContent = crop.value; console.log('sent')">Send</button><p id=out>`;

for (const model of ['process', 'thread']) {
  test(`a tab outlives its client, and takes each command (${model})`, async (t) => {
    const dir = scratchDir(t, { 'form.html': FORM, 'next.html': '<title>Next</title>' });
    const { succeed, json, tab } = await startDaemon(t, ['--model', model]);
    const id = await succeed('open', path.join(dir, 'form.html'));
    await succeed('type', id, '#crop', 'basil é');
    await succeed('click', id, 'button');
    assert.equal(await succeed('eval', id, 'out.textContent'), 'sweet basil é');
    assert.deepEqual(await json('eval', id, '[1, "a"]'), { version: 1, id, value: [1, 'a'] });
    assert.match(await succeed('dom', id), /<p id="out">sweet basil é<\/p>/);
    assert.equal((await json('dom', id)).html, await succeed('dom', id));
    assert.equal(await succeed('logs', id), 'sent');
    await succeed('screenshot', id, path.join(dir, 'a.png'));
    assert.equal(fs.readFileSync(path.join(dir, 'a.png')).readUInt32BE(16), 800);
    assert.equal((await json('goto', id, path.join(dir, 'next.html'))).title, 'Next');

    const { tabs: [listed] } = await json('list', '--threads');
    assert.deepEqual([listed.id, listed.title, listed.state, isRunning(listed.pid), listed.memoryKiB > 0], [id, 'Next', 'ready', true, true]);
    assert.ok(listed.threads.some(({ name, cpuMs }) => name === 'js' && cpuMs > 0));
    assert.match(await succeed('list'), new RegExp(`^ID +PID.*\n${id} +${listed.pid} +ready .*Next`));
    await succeed('close', id);
    assert.deepEqual((await json('list')).tabs, []);
    assert.match((await tab('dom', id)).stderr, /there is no tab 1/);
  });
}

test('tabs share cookies, unless one is opened with settings of its own', async (t) => {
  const origin = await site(t, { 'index.html': '' });
  const { succeed } = await startDaemon(t);
  await succeed('eval', await succeed('open', origin), 'document.cookie = "who=ann"');
  assert.equal(await succeed('eval', await succeed('open', '--viewport', '300x200', origin), 'document.cookie + innerWidth'), 'who=ann300');
  const apart = await succeed('open', '--header', 'X-Key: k9', origin);
  assert.equal(await succeed('eval', apart, 'document.cookie + (await (await fetch("/echo")).json()).headers["x-key"]'), 'k9');
});

test('a target that fails to load leaves no tab', async (t) => {
  const origin = await site(t, {}, { '/': (request) => request.socket.destroy() });
  const { tab, json } = await startDaemon(t);
  assert.deepEqual([(await tab('open', origin)).status, (await json('list')).tabs], [3, []]);
});

test('logs keep the last 10,000 lines, and --follow goes on until the tab closes', async (t) => {
  const daemon = await startDaemon(t);
  const id = await daemon.succeed('open');
  await daemon.succeed('eval', id, 'for (let i = 1; i <= 10002; i++) console.log("line " + i); console.warn("dry")');
  const { lines, dropped } = await daemon.json('logs', id);
  assert.deepEqual([lines.length, dropped, lines[0].text, lines.at(-1)], [10_000, 3, 'line 4', { stream: 'stderr', text: 'dry' }]);
  const follower = start(t, ['tab', 'logs', '--follow', '--socket', daemon.socket, id]);
  await until(() => follower.stderr.includes('dry'));
  await daemon.succeed('eval', id, 'console.log("live")');
  await daemon.succeed('close', id);
  assert.equal((await follower.ended).status, 0);
  assert.match(follower.stdout, /line 10002\nlive\n$/);
  assert.match(follower.stderr, /3 earlier lines were dropped/);
});

test('tabs that spin, crash or hit a limit are shown as such, and the others answer', async (t) => {
  const daemon = await startDaemon(t, ['--memory-limit', '60']);
  const { tab, succeed, json } = daemon;
  const [spins, killed, hog, fine] = [await succeed('open'), await succeed('open'), await succeed('open'), await succeed('open')];
  assert.equal((await tab('eval', '--timeout', '0.3', spins, 'for (;;);')).status, 124);
  process.kill((await json('list')).tabs[1].pid, 'SIGKILL');
  const overflow = await tab('eval', hog, 'for (const all = [];;) all.push(new Array(1e4).fill(1))');
  assert.deepEqual([overflow.status, overflow.stderr], [4, 'tabloop: the tab passed its memory limit of 60 MiB (--memory-limit)\n']);
  await until(async () => (await json('list')).tabs.map(({ state }) => state).join() === 'unresponsive,crashed,crashed,ready');
  assert.equal((await json('list')).tabs[1].pid, null);
  assert.equal((await tab('dom', killed)).status, 4);
  assert.equal(await succeed('eval', fine, '6 * 7'), '42');
  const { pid } = (await json('list')).tabs[0];
  await succeed('close', spins, killed, hog);
  await until(() => !isRunning(pid));
  assert.match(daemon.stderr, /tab 2: the tab crashed/);
});

test('a resting tab gives its caches back, and then draws as before', async (t) => {
  const client = await connect(t, (await startDaemon(t)).socket);
  const [varied, uniform, blank] = [await client.open(), await client.open(), await client.open()];
  const fill = (page, word) => page.evaluate(`
    document.body.textContent = Array.from({ length: 10000 }, (_, i) => ${word}).join(' ');
    document.body.offsetHeight`);
  const draw = async () => [await fill(varied, '10000 + i'), await varied.send('Page.captureScreenshot')];
  const before = await draw();
  await fill(uniform, '10000');
  await until(async () => {
    await sleep(400); // Being asked is no rest.
    const { tabs } = await client.send('Tabloop.listTabs');
    return tabs.every(({ state }) => state === 'ready') && tabs[0].heapKiB - tabs[1].heapKiB < 300;
  }, 'ten thousand words cost no more than one');
  assert.deepEqual(await draw(), before);
  assert.equal(await blank.evaluate('6 * 7'), 42);
});

test('a client that sends nonsense, stops reading or vanishes harms no other', async (t) => {
  const daemon = await startDaemon(t);
  const [good, rude, deaf, gone] = await Promise.all([0, 1, 2, 3].map(() => connect(t, daemon.socket)));
  const page = await good.open();

  const nonsense = [['\xff{', -32700], ['[]', -32600], ['{"id":1}', -32600], ['{"id":1,"method":"No.such"}', -32601], ['{"id":1,"method":"Page.enable","sessionId":"x"}', -32001]];
  for (const [text, code] of nonsense) {
    rude.socket.write(`${text}\0`);
    assert.equal((await once(rude, 'stray'))[0].error.code, code, text);
  }
  const rudePage = await rude.open();
  await assert.rejects(rudePage.send('Runtime.evaluate', { expression: 7 }), { code: -32602 });
  await assert.rejects(rudePage.send('Context.settings'), { code: -32601 });
  await assert.rejects(rudePage.send('Tabloop.configure', { loop: 'node' }), /configured already/);
  await assert.rejects(rude.send('Tabloop.openTab', { options: ['--no-sandbox'] }), /no option --no-sandbox/);

  const deafPage = await deaf.open();
  deaf.socket.pause();
  for (let i = 0; i < 20; i++) deafPage.evaluate('"x".repeat(1e6)');

  await gone.send('Target.attachToTarget', { targetId: page.targetId, flatten: true }).then(async ({ sessionId }) => {
    await gone.send('Page.enable', {}, sessionId);
    const answer = page.evaluate('confirm("Still there?")');
    await once(gone, 'Page.javascriptDialogOpening');
    gone.socket.destroy();
    assert.equal(await answer, false);
  });
  assert.equal(await page.evaluate('6 * 7'), 42);
});

test('a result past the limit of a message is an error, and the tab goes on', { skip: isSanitized && 'too slow' }, async (t) => {
  const page = await (await connect(t, (await startDaemon(t)).socket)).open();
  await assert.rejects(page.evaluate('Array(300).fill("x".repeat(1 << 20))'), /limit of 256 MiB/);
  assert.equal(await page.evaluate('"a\\0\\ud83d"'), 'a\0\ud83d');
});

test('a second daemon is refused, a stale socket is replaced, and no other file is', async (t) => {
  const first = await startDaemon(t);
  assert.equal(fs.statSync(first.socket).mode & 0o077, 0);
  await assert.rejects(startDaemon(t, [], { socket: first.socket }), /already running/);
  await first.succeed('open');
  const family = descendants(first.pid);
  first.child.kill('SIGKILL');
  await until(() => !family.some(({ pid }) => isRunning(pid)) && first.signal);
  assert.match((await first.tab('list')).stderr, /no daemon is listening at .*; start one with `tabloop serve`/);
  assert.deepEqual((await (await startDaemon(t, [], { socket: first.socket })).json('list')).tabs, []);

  const notes = path.join(scratchDir(t, { notes: 'keep' }), 'notes');
  await assert.rejects(startDaemon(t, [], { socket: notes }), /is not a socket/);
  assert.equal(fs.readFileSync(notes, 'utf8'), 'keep');
});

test('the socket is found under XDG_RUNTIME_DIR or in a private folder, and SIGTERM removes it', async (t) => {
  const dir = scratchDir(t);
  const fallback = `tabloop-${process.getuid()}`;
  for (const [variables, folder] of [[{ XDG_RUNTIME_DIR: dir }, '.'], [{ XDG_RUNTIME_DIR: '', TMPDIR: dir }, fallback]]) {
    const env = { ...process.env, TABLOOP_SOCKET: '', ...variables };
    const daemon = start(t, ['serve'], { env });
    await until(() => daemon.stderr.includes(`listening at ${path.join(dir, folder, 'tabloop.sock')}`));
    assert.equal((await run(tabloop, ['tab', 'open'], { env })).stdout, '1\n');
    const family = descendants(daemon.pid);
    daemon.child.kill('SIGTERM');
    assert.equal((await daemon.ended).status, 0, daemon.stderr);
    assert.deepEqual([family.filter(({ pid }) => isRunning(pid)), fs.readdirSync(path.join(dir, folder))], [[], []]);
  }
  fs.chmodSync(path.join(dir, fallback), 0o777);
  const env = { ...process.env, TABLOOP_SOCKET: '', XDG_RUNTIME_DIR: '', TMPDIR: dir };
  assert.match((await run(tabloop, ['serve'], { env })).stderr, /is not a private folder/);
});

test('--idle-timeout closes an abandoned tab, but not one whose client is connected', async (t) => {
  const daemon = await startDaemon(t, ['--idle-timeout', '0.2']);
  const page = await (await connect(t, daemon.socket)).open();
  await page.evaluate('1');
  await daemon.succeed('open');
  await until(async () => (await daemon.json('list')).tabs.length === 1);
  assert.equal(await page.evaluate('6 * 7'), 42);
});

test('Browser.close on a shared daemon closes only that client\'s tabs', async (t) => {
  const daemon = await startDaemon(t);
  const id = await daemon.succeed('open');
  const client = await connect(t, daemon.socket);
  await client.open();
  await client.open(await client.send('Target.createBrowserContext'));
  await Promise.all([once(client.socket, 'close'), client.send('Browser.close')]);
  assert.deepEqual((await daemon.json('list')).tabs.map((tab) => tab.id), [id]);
});

test('a daemon out of descriptors refuses tabs, and recovers', async (t) => {
  const client = await connect(t, (await startDaemon(t, [], { prefix: ['prlimit', '--nofile=32'] })).socket);
  const pages = [];
  await assert.rejects(async () => { for (;;) pages.push(await client.open()); }, /Too many open files/);
  await pages.pop().close();
  assert.equal(await (await client.open()).evaluate('6 * 7'), 42);
});

test('many tabs stay open under a limit of 1,024 descriptors', async (t) => {
  const origin = await site(t, { 'index.html': '<title>Held</title>Words' });
  const daemon = await startDaemon(t, [], { prefix: ['prlimit', '--nofile=1024'] });
  const client = await connect(t, daemon.socket);
  const pages = [];
  for (let i = 0; i < scaled(500); i++) {
    pages.push(await client.open());
    await pages[i].load(`${origin}/?${i}`);
  }
  assert.deepEqual(await Promise.all(pages.map((page) => page.evaluate('location.search'))), pages.map((_, i) => `?${i}`));
  const { tabs } = await daemon.json('list');
  assert.equal(new Set(tabs.map(({ pid }) => pid)).size, pages.length);
  t.diagnostic(`${tabs.length} tabs, ${(tabs.reduce((sum, tab) => sum + tab.memoryKiB, 0) / 1024).toFixed(0)} MiB`);
});

test('cycles of open, load and close, with random kills, leave the daemon flat and lose no reply', async (t) => {
  const origin = await site(t, { 'index.html': '<script>document.title = location.search</script>' });
  const daemon = await startDaemon(t);
  const client = await connect(t, daemon.socket);
  let crashes = 0;
  client.on('Inspector.targetCrashed', () => crashes++);
  const killOne = async (cycle) => {
    const { tabs } = await client.send('Tabloop.listTabs');
    const { pid } = tabs[cycle * 7919 % tabs.length] ?? {};
    try { return Boolean(pid) && process.kill(pid, 'SIGKILL'); } catch { return false; }
  };
  let [cycles, kills, failures] = [0, 0, 0];
  const work = (end) => Promise.all([0, 1, 2].map(async () => {
    while (cycles < end) {
      const cycle = ++cycles;
      const page = await client.open();
      const title = page.load(`${origin}/?${cycle}`).then((loaded) => loaded.title, (error) => error);
      if (cycle % 100 === 50 && await killOne(cycle)) kills++;
      if (/it was killed/.test(await title)) failures++;
      else assert.equal(await title, `?${cycle}`);
      await page.close();
    }
  }));
  const [{ pid: launcher }] = descendants(daemon.pid);
  const measure = async () => {
    await until(() => descendants(daemon.pid).length === 2);
    return { descriptors: [daemon.pid, launcher].map(descriptorCount), kiB: residentKiB(daemon.pid) + residentKiB(launcher) };
  };
  await work(scaled(1000));
  const before = await measure();
  await work(scaled(10_000));
  const after = await measure();
  t.diagnostic(`${cycles} cycles, ${kills} kills: ${before.kiB} KiB, then ${after.kiB} KiB`);
  assert.ok(failures <= crashes && crashes <= kills, `${failures} failures, ${crashes} crashes, ${kills} kills`);
  assert.deepEqual(after.descriptors, before.descriptors);
  assert.ok(isSanitized || after.kiB - before.kiB < 256, `${before.kiB} KiB, then ${after.kiB} KiB`);
});

test('a client that sends more than the limit of a message is dropped', { skip: isSanitized && 'too slow' }, async (t) => {
  const daemon = await startDaemon(t);
  const client = await connect(t, daemon.socket);
  client.socket.write(Buffer.alloc(257 << 20, ' '));
  await until(() => daemon.stderr.includes('dropped a client: it sent a message larger than the limit of 256 MiB'));
  assert.equal(await daemon.succeed('open'), '1');
});
