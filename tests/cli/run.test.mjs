// `tabloop run`: its targets, options, output and exit statuses.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { site, start, until } from '../support/daemon.mjs';
import { run, scratchDir, serve, tabloop } from '../support/lib.mjs';

const runIn = (t, files, ...args) => run(tabloop, ['run', ...args], { cwd: scratchDir(t, files), timeout: 60_000 });
const outcome = ({ status, stdout, stderr }) => [status, stdout, stderr];

test('log goes to stdout, and warnings and errors to stderr', async (t) => {
  const result = await runIn(t, { 'a.js': 'console.log("one", 2); console.warn("dry"); console.error("frost"); console.info("two")' }, 'a.js');
  assert.deepEqual(outcome(result), [0, 'one 2\ntwo\n', 'dry\nfrost\n']);
});

test('a page, a folder, a file URL, a module and a data URL all load', async (t) => {
  const dir = scratchDir(t, {
    'my site #1/index.html': '<script type=module src="/lib/main.mjs"></script>',
    'my site #1/lib/main.mjs': 'import { word } from "./word.mjs"; console.log(word)',
    'my site #1/lib/word.mjs': 'export const word = "loaded"',
  });
  const index = path.join(dir, 'my site #1/index.html');
  const targets = [index, path.dirname(index), pathToFileURL(index).href, path.join(dir, 'my site #1/lib/main.mjs'),
    'data:text/html,<script>console.log("loaded")</script>'];
  for (const target of targets) assert.deepEqual(outcome(await run(tabloop, ['run', target])), [0, 'loaded\n', ''], target);
});

test('a host and port without a scheme is taken as http', async (t) => {
  const origin = await site(t, { 'index.html': '<title>Here</title>' });
  assert.equal((await runIn(t, {}, '--eval', 'document.title', origin.replace('http://', ''))).stdout, 'Here\n');
});

test('--root is where a local page\'s absolute paths start', async (t) => {
  const files = { 'site/docs/a.html': '<script src="/app.js"></script>', 'site/app.js': 'console.log("app")', 'out.html': '' };
  assert.equal((await runIn(t, files, '--root', 'site', 'site/docs/a.html')).stdout, 'app\n');
  assert.deepEqual(outcome(await runIn(t, files, '--root', 'site', 'out.html')), [2, '', 'tabloop: out.html is not inside --root site\n']);
});

test('a script comes from stdin', async (t) => {
  const command = start(t, ['run', '-'], { stdio: 'pipe' });
  command.child.stdin.end('setTimeout(console.log, 0, "piped")');
  assert.deepEqual(outcome(await command.ended), [0, 'piped\n', '']);
});

test('a script runs the same however it was saved', async (t) => {
  const source = '// crème\nconsole.log("crème", new Error().stack.match(/:(\\d+):\\d+/)[1])\n';
  const forms = {
    'clean.js': source,
    'bom.js': `\ufeff${source}`,
    'crlf.js': source.replaceAll('\n', '\r\n'),
    'utf16.js': Buffer.from(`\ufeff${source}`, 'utf16le'),
    'utf16be.js': Buffer.from(`\ufeff${source}`, 'utf16le').swap16(),
    'UPPER 100% #1.JS': source,
    'fenced.js': `\`\`\`js\r\n${source.replace('// crème\n', '')}\`\`\`\r\nThat prints one line.\r\n`,
  };
  for (const loop of ['browser', 'node']) {
    for (const name of Object.keys(forms)) {
      assert.deepEqual(outcome(await runIn(t, forms, '--loop', loop, name)), [0, 'crème 2\n', ''], `${loop} ${name}`);
    }
  }
});

test('--eval awaits, prints a string as it is and the rest as JSON, and moves the console to stderr', async (t) => {
  const files = { 'a.html': '<title>Sage</title><script>console.log("said"); const beds = 3</script>' };
  const printed = {
    'document.title': 'Sage',
    '{ beds, list: [null] }': '{"beds":3,"list":[null]}',
    'new Promise((resolve) => setTimeout(resolve, 5, [1]))': '[1]',
    'const n = await 2; n * beds': '6',
    'undefined': 'undefined',
    '"\\ud83d"': '\ufffd',
  };
  for (const [expression, text] of Object.entries(printed)) {
    assert.deepEqual(outcome(await runIn(t, files, '--eval', expression, 'a.html')), [0, `${text}\n`, 'said\n']);
  }
});

test('--eval says why it has no value', async (t) => {
  const failures = [
    ['missing', 1, /ReferenceError: missing is not defined/],
    ['1 +* 2', 1, /SyntaxError/],
    ['(() => { const a = {}; return a.a = a; })()', 1, /cannot be written as JSON/],
    ['new Promise(() => {})', 124, /can never settle/],
  ];
  for (const [expression, status, message] of failures) {
    const result = await runIn(t, {}, '--eval', expression, 'about:blank');
    assert.deepEqual([result.status, result.stdout], [status, ''], expression);
    assert.match(result.stderr, message);
  }
});

test('--dump-dom prints the document once the page is idle', async (t) => {
  const page = '<!doctype html><p id=a></p><script>setTimeout(() => { a.textContent = "<late>"; document.scripts[0].remove() }, 20)</script>';
  const result = await runIn(t, { 'a.html': page }, '--dump-dom', 'a.html');
  assert.equal(result.stdout, '<!DOCTYPE html>\n<html><head></head><body><p id="a">&lt;late&gt;</p></body></html>\n');
});

test('an uncaught error fails a script, and a page only with --fail-on-error', async (t) => {
  const files = {
    'a.js': 'function sow() { throw new TypeError("no soil") }\nsow()',
    'a.html': '<script src=a.js></script>',
    'rejects.js': 'Promise.reject(new Error("no rain"))',
    'handled.js': 'addEventListener("error", (event) => event.preventDefault()); throw 1',
    'broken.js': '\nlet = = 1',
  };
  const thrown = await runIn(t, files, 'a.js');
  assert.equal(thrown.status, 1);
  assert.match(thrown.stderr, /TypeError: no soil\n\s+at sow \(.*a\.js:1:\d+\)/);
  assert.match((await runIn(t, files, 'broken.js')).stderr, /SyntaxError[^]*broken\.js:2/);
  const statuses = [[['rejects.js'], 1], [['handled.js'], 0], [['broken.js'], 1], [['a.html'], 0], [['--fail-on-error', 'a.html'], 1]];
  for (const [args, status] of statuses) assert.equal((await runIn(t, files, ...args)).status, status, args.join(' '));
});

test('a busy page is taken as it is after --settle, and a busy script times out', async (t) => {
  const files = { 'a.js': 'setInterval(() => {}, 10)', 'a.html': '<title>Busy</title><script src=a.js></script>' };
  const page = await runIn(t, files, '--settle', '0.1', '--eval', 'document.title', 'a.html');
  assert.deepEqual([page.status, page.stdout], [0, 'Busy\n']);
  assert.match(page.stderr, /still busy after 0.1 s \(--settle\)/);
  assert.equal((await runIn(t, files, '--timeout', '0.5', 'a.js')).status, 124);
});

test('--timeout stops an endless loop and an endless chain of microtasks', async (t) => {
  for (const source of ['for (;;);', '(function again() { Promise.resolve().then(again) })()']) {
    for (const args of [[], ['--loop', 'node'], ['--model', 'thread']]) {
      const result = await runIn(t, { 'a.js': source }, '--timeout', '0.3', ...args, 'a.js');
      assert.deepEqual(outcome(result), [124, '', 'tabloop: timed out after 0.3 s (--timeout)\n'], `${source} ${args}`);
    }
  }
});

test('--virtual-time skips an hour', async (t) => {
  const files = { 'a.html': '<script>setTimeout(() => console.log(performance.now() >= 3.6e6), 3.6e6)</script>' };
  assert.deepEqual(outcome(await runIn(t, files, '--virtual-time', 'a.html')), [0, 'true\n', '']);
});

test('clicks wait for their elements, in order, and --wait-for follows', async (t) => {
  const files = {
    'a.html': `<div style="height: 3000px"></div><button id=first>1</button><script>
      first.onclick = (event) => { console.log(event.isTrusted); setTimeout(() => document.body.innerHTML = '<a href=b.html>2</a>', 30) };
    </script>`,
    'b.html': '<script>setTimeout(() => document.body.id = "done", 30)</script><body>',
  };
  const result = await runIn(t, files, '--click', '#first', '--click', 'a', '--wait-for', '#done', '--eval', 'location.pathname', 'a.html');
  assert.deepEqual(outcome(result), [0, '/b.html\n', 'true\n']);
});

test('a selector that never matches is named', async (t) => {
  const files = { 'a.html': '<p hidden>', 'busy.html': '<script>setInterval(() => {}, 10)</script>' };
  const failures = [
    [['--wait-for', '#none', 'a.html'], 124, /an element that matches '#none': the page is idle/],
    [['--click', 'p', 'a.html'], 124, /a visible element that matches 'p'/],
    [['--wait-for', '#none', '--timeout', '3', 'busy.html'], 124, /timed out .* waiting for an element that matches '#none'/],
    [['--click', 'p[', 'a.html'], 2, /'p\[' is not a valid selector/],
  ];
  for (const [args, status, message] of failures) {
    const result = await runIn(t, files, ...args);
    assert.match(result.stderr, message);
    assert.equal(result.status, status);
  }
});

test('--viewport and --device shape the window', async (t) => {
  const size = async (...args) => (await runIn(t, {}, '--eval', '[innerWidth, innerHeight, /Mobile/.test(navigator.userAgent)]', ...args, 'data:text/html,<meta name=viewport content=width=device-width>')).stdout;
  assert.equal(await size(), '[800,600,false]\n');
  assert.equal(await size('--viewport=320x200'), '[320,200,false]\n');
  assert.equal(await size('--device', 'mobile'), '[412,823,true]\n');
});

test('screenshots and traces are saved, numbered when there are several targets', async (t) => {
  const cwd = scratchDir(t, { 'a.html': '<body style="margin: 0; height: 900px">a' });
  assert.equal((await run(tabloop, ['run', '--screenshot', 'a.png', '--full-page', '--trace', 'a.json', 'a.html'], { cwd })).status, 0);
  assert.equal(fs.readFileSync(path.join(cwd, 'a.png')).readUInt32BE(20), 900);
  assert.ok(JSON.parse(fs.readFileSync(path.join(cwd, 'a.json'))).traceEvents.length > 0);
  assert.equal((await run(tabloop, ['run', '--screenshot', 'b.JPG', 'a.html', 'a.html'], { cwd })).status, 0);
  assert.deepEqual(fs.readdirSync(cwd).sort(), ['a.html', 'a.json', 'a.png', 'b-1.JPG', 'b-2.JPG']);
  assert.equal(fs.readFileSync(path.join(cwd, 'b-2.JPG')).readUInt16BE(0), 0xffd8);
});

for (const model of ['process', 'thread']) {
  test(`targets load side by side and print in order (${model})`, async (t) => {
    const waiting = [];
    const meet = (_, response) => waiting.push(response) === 2 && waiting.forEach((each) => each.end());
    const page = (name) => `<script>console.log("${name}1"); fetch("/meet?${name}").then(() => console.log("${name}2"))</script>`;
    const origin = await site(t, { 'a.html': page('a'), 'b.html': page('b') }, { '/meet': meet });
    const result = await runIn(t, {}, '--model', model, `${origin}/a.html`, 'gone.html', `${origin}/b.html`);
    assert.equal(result.stdout, `==> ${origin}/a.html <==\na1\na2\n==> gone.html <==\n==> ${origin}/b.html <==\nb1\nb2\n`);
    assert.deepEqual([result.status, result.stderr], [3, 'tabloop: cannot load gone.html: No such file or directory\n']);
  });

  test(`a tab past its memory limit ends alone, even if it catches errors (${model})`, async (t) => {
    const files = { 'hog.js': 'const all = []; for (;;) try { all.push(new Array(500).fill(1)) } catch {}', 'a.js': 'setTimeout(console.log, 50, "fine")' };
    const result = await runIn(t, files, '--model', model, '--memory-limit', '40', 'hog.js', 'a.js');
    assert.deepEqual(outcome(result), [4, '==> hog.js <==\n==> a.js <==\nfine\n', 'tabloop: hog.js: the tab passed its memory limit of 40 MiB (--memory-limit)\n']);
  });
}

test('a target that cannot be loaded gets one line, and status 3', async (t) => {
  const closed = await serve('.');
  closed.close();
  const origin = await site(t);
  const causes = [['empty', /has no index\.html/], [closed.origin, /refused/i], [`${origin}/none`, /HTTP status 404/], ['gopher://127.0.0.1/', /only http/], ['http://[', /not a valid URL/]];
  for (const [target, cause] of causes) {
    const { status, stderr } = await runIn(t, { 'empty/other.txt': '' }, target);
    assert.match(stderr, cause);
    assert.deepEqual([status, stderr.split('\n').length], [3, 2], stderr);
  }
});

test('wrong usage gets one line, and status 2', async (t) => {
  const mistakes = [
    [['run'], /run needs TARGET/],
    [['walk'], /unknown command: walk/],
    [['tab', 'fly'], /unknown command: tab fly/],
    [['run', '--bogus', 'a.js'], /unknown option --bogus/],
    [['run', '--port', '1', 'a.js'], /no option --port/],
    [['run', 'a.js', '--timeout'], /--timeout needs SECONDS/],
    [['run', '--timeout', 'soon', 'a.js'], /--timeout takes a number of seconds, not 'soon'/],
    [['run', '--viewport', '0x5', 'a.js'], /--viewport takes a size/],
    [['run', '--loop', 'deno', 'a.js'], /--loop takes browser\|node/],
    [['run', '--loop', 'node', 'data:,1'], /runs only a local script/],
    [['run', '--schedule', 'x', 'a.js'], /schedule/],
    [['run', '--screenshot', 'none/a.png', 'a.js'], /cannot write none\/a.png: No such file/],
    [['tab', 'dom', '1', '2'], /unexpected argument '2'/],
  ];
  for (const [args, message] of mistakes) {
    const { status, stdout, stderr } = await run(tabloop, args, { cwd: scratchDir(t, { 'a.js': '' }) });
    assert.match(stderr, message);
    assert.deepEqual([status, stdout, stderr.split('\n').length], [2, '', 2], stderr);
  }
});

test('a page\'s control sequences reach a pipe, but not a terminal', async (t) => {
  const cwd = scratchDir(t, { 'a.js': 'console.log("a\\x1b[2J\\x9b\\rb")' });
  assert.equal((await run(tabloop, ['run', 'a.js'], { cwd })).stdout, 'a\x1b[2J\x9b\rb\n');
  const onTerminal = await run('script', ['-qec', '"$TABLOOP" run a.js', '/dev/null'], { cwd, env: { ...process.env, TABLOOP: tabloop } });
  assert.equal(onTerminal.stdout.trimEnd(), 'a\\x1b[2J\\x9b\\x0db');
});

test('every command has help with an example, a manual entry and completion', async (t) => {
  const text = async (...args) => (await run(tabloop, args)).stdout;
  const [overview, manual, completion] = await Promise.all([text('--help'), text('help', 'manual'), text('help', 'completion')]);
  assert.match(await text('--version'), /^tabloop \d+\.\d+\.\d+\n$/);
  const names = [...overview.matchAll(/^ {2}((?:tab )?\w+) {2,}/gm)].map((match) => match[1]);
  assert.ok(names.includes('run') && names.includes('tab close'));
  for (const name of names) {
    assert.match(await text(...name.split(' '), '--help'), new RegExp(`Example:\n {2}tabloop ${name}`));
    assert.ok(manual.includes(`.B tabloop ${name} `), name);
  }
  const complete = async (...words) => (await run('bash', ['-c',
    `${completion}\nCOMP_WORDS=(tabloop "$@"); COMP_CWORD=$#; _tabloop; echo "\${COMPREPLY[*]}"`, 'bash', ...words], { cwd: scratchDir(t) })).stdout;
  assert.equal(await complete('se'), 'serve\n');
  assert.equal(await complete('tab', 'l'), 'list logs\n');
  assert.equal(await complete('run', '--dump'), '--dump-dom\n');
  assert.equal(await complete('run', '--model', ''), 'process thread\n');
});

test('a flood of lines arrives whole and in order, also when the tab then spins or passes its limit', async (t) => {
  const flood = 'for (let i = 0; i < 20000; i++) console.log(String(i));';
  const expected = Array.from({ length: 20000 }, (_, i) => `${i}\n`).join('');
  const files = { 'ends.js': flood, 'hog.js': `${flood} new Uint8Array(1e8).fill(1)`, 'spins.js': `${flood} for (;;);` };
  assert.equal((await runIn(t, files, 'ends.js')).stdout, expected);
  const hog = await runIn(t, files, '--memory-limit', '50', 'hog.js');
  assert.deepEqual([hog.status, hog.stdout], [4, expected]);
  const spins = start(t, ['run', 'spins.js'], { cwd: scratchDir(t, files) });
  await until(() => spins.stdout === expected);
});
