// What a command does when the machine or a person gets in its way: a clear error, no orphan, no half-written file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { descendants, isRunning, isSanitized, site, start, tabPids, threadNames, until } from '../support/daemon.mjs';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

const BUSY = { 'a.js': 'console.log("going"); for (;;);' };

for (const signal of ['SIGKILL', 'SIGINT', 'SIGTERM']) {
  test(`no process outlives a command that gets ${signal}`, async (t) => {
    for (const model of ['process', 'thread']) {
      const cwd = scratchDir(t, BUSY);
      const command = start(t, ['run', '--model', model, '--screenshot', 'a.png', 'a.js', 'a.js'], { cwd });
      await until(() => command.stdout.includes('going') && tabPids(command.pid).length === (model === 'thread' ? 1 : 2));
      const family = descendants(command.pid);
      command.child.kill(signal);
      assert.equal((await command.ended).signal, signal);
      assert.equal(command.stderr, signal === 'SIGINT' ? 'tabloop: interrupted\n' : '');
      await until(() => !family.some(({ pid }) => isRunning(pid)));
      assert.deepEqual(fs.readdirSync(cwd), ['a.js']);
    }
  });
}

test('a tab is a sandboxed process with named threads', async (t) => {
  const origin = await site(t, { 'a.html': 'a<script>requestAnimationFrame(() => setTimeout(() => fetch("/never", console.log("drawn"))))</script>' }, { '/never': () => {} });
  const command = start(t, ['run', '--settle', '60', `${origin}/a.html`]);
  await until(() => command.stdout);
  const [pid] = tabPids(command.pid);
  await until(() => ['io', 'js', 'render', 'http-1'].every((name) => threadNames(pid).includes(name)));
  assert.match(fs.readFileSync(`/proc/${pid}/status`, 'utf8'), /^NoNewPrivs:\s+1$[^]*^Seccomp:\s+2$/m);
});

const STAGES = {
  'before the response': (response, reached) => reached(),
  'while parsing': (response, reached) => response.write('<p>half', reached),
  'awaiting a style sheet': (response) => response.end('<link rel=stylesheet href=/reached>'),
  'inside a script': (response) => response.end('<script>const request = new XMLHttpRequest(); request.open("GET", "/reached", false); request.send()</script>'),
  'after the load': (response) => response.end('<body onload="fetch(\'/reached\')">'),
};

for (const [stage, answer] of Object.entries(STAGES)) {
  test(`a tab killed ${stage} is reported`, async (t) => {
    let isReached = false;
    const reached = () => { isReached = true; };
    const origin = await site(t, {}, { '/': (_, response) => answer(response.setHeader('content-type', 'text/html'), reached), '/reached': reached });
    const cwd = scratchDir(t);
    const command = start(t, ['run', '--settle', '60', '--dump-dom', '--screenshot', 'a.png', origin], { cwd });
    await until(() => isReached);
    process.kill(tabPids(command.pid)[0], 'SIGKILL');
    const { status, stdout, stderr } = await command.ended;
    assert.deepEqual([status, stdout, stderr, fs.readdirSync(cwd)], [4, '', 'tabloop: the tab crashed: it was killed (Killed)\n', []]);
  });
}

test('a crash ends no other tab, unless they are threads', { skip: isSanitized && 'a sanitizer reports the crash itself' }, async (t) => {
  for (const [model, survives] of [['process', true], ['thread', false]]) {
    const held = [];
    const origin = await site(t, { 'a.html': '<script>fetch("/hold").then(() => console.log("alive"))</script>' }, { '/hold': (_, response) => held.push(response) });
    const command = start(t, ['run', '--model', model, '--settle', '60', `${origin}/a.html`, `${origin}/a.html`]);
    await until(() => held.length === 2);
    const [victim] = tabPids(command.pid);
    process.kill(victim, 'SIGSEGV');
    await until(() => !isRunning(victim));
    for (const response of held) response.end();
    const { status, stdout, stderr } = await command.ended;
    assert.deepEqual([status, stdout.includes('alive'), stderr.match(/Segmentation fault/g).length], [4, survives, survives ? 1 : 2]);
  }
});

test('a command whose launcher is killed says so', async (t) => {
  const command = start(t, ['run', 'a.js'], { cwd: scratchDir(t, BUSY) });
  await until(() => command.stdout);
  process.kill(descendants(command.pid)[0].pid, 'SIGKILL');
  assert.equal((await command.ended).status, 4);
  assert.match(command.stderr, /its launcher has gone/);
});

test('a file that cannot be written whole leaves the old one as it was', async (t) => {
  const cwd = scratchDir(t, { 'a.html': 'Some words', 'a.png': 'old' });
  const { status, stderr } = await run('prlimit', ['--fsize=2000', tabloop, 'run', '--screenshot', 'a.png', 'a.html'], { cwd });
  assert.deepEqual([status, stderr], [1, 'tabloop: cannot write a.png: File too large\n']);
  assert.deepEqual([fs.readdirSync(cwd).sort(), fs.readFileSync(path.join(cwd, 'a.png'), 'utf8')], [['a.html', 'a.png'], 'old']);
});

test('a full disk is named', async () => {
  const { status, stderr } = await run(tabloop, ['run', '--screenshot', '/dev/full', 'about:blank']);
  assert.deepEqual([status, stderr], [1, 'tabloop: cannot write /dev/full: No space left on device\n']);
});

test('a closed or full stdout ends the command', async (t) => {
  const cwd = scratchDir(t, { 'a.js': 'for (;;) console.log("again")' });
  for (const [redirection, cause] of [['>&-', 'Bad file descriptor'], ['>/dev/full', 'No space left on device'], ['| head -n 1', 'Broken pipe']]) {
    const { status, stderr } = await run('bash', ['-o', 'pipefail', '-c', `"$0" run a.js ${redirection}`, tabloop], { cwd });
    assert.deepEqual([status, stderr], [1, `tabloop: cannot write to stdout: ${cause}\n`]);
  }
});

test('with few descriptors left, a run works or says why not', { skip: isSanitized && 'sanitizers need their own' }, async (t) => {
  const origin = await site(t, { 'a.html': '<title>Loaded</title>' });
  const statuses = new Set();
  for (let limit = 4; limit <= 28; limit++) {
    const { status, stdout, stderr } = await run('prlimit', [`--nofile=${limit}`, tabloop, 'run', '--eval', 'document.title', `${origin}/a.html`]);
    statuses.add(status);
    if (status === 0) assert.equal(stdout, 'Loaded\n');
    else assert.match(stderr, /too many open files/i, `${limit} descriptors`);
  }
  assert.ok(statuses.has(0) && statuses.has(4) && !statuses.has(null), [...statuses].join());
});

// Root is exempt from the limit on processes, so this runs as a user that owns nothing else.
test('with few threads left, a run works or says why not', { skip: (isSanitized || process.getuid() !== 0) && 'needs root, and no sanitizer' }, async (t) => {
  const dir = scratchDir(t);
  const origin = await site(t, { 'a.html': '<title>Loaded</title>Words' });
  fs.chmodSync(dir, 0o755);
  fs.copyFileSync(tabloop, path.join(dir, 'tabloop'));
  const statuses = new Set();
  for (let limit = 1; limit <= 10; limit++) {
    const id = 40_000 + (process.pid % 1000) * 10 + limit;
    const { status, stdout, stderr } = await run('prlimit', [`--nproc=${limit}`, './tabloop', 'run', '--eval', 'document.title', `${origin}/a.html`], { cwd: dir, uid: id, gid: id });
    statuses.add(status);
    if (status === 0) assert.equal(stdout, 'Loaded\n');
    else assert.match(stderr, /^tabloop: .*(thread|Resource temporarily unavailable)/m, `${limit} threads`);
  }
  assert.ok(statuses.has(0) && statuses.has(4) && !statuses.has(null), [...statuses].join());
});
