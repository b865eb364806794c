// What `blocking` adds to tests/cases/blocking: gates, baselines, source maps and its files. Times are counted ones.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { load, root, run, scratchDir, serve, startBrowser, tabloop } from '../support/lib.mjs';

const blocking = (...args) => run(tabloop, ['blocking', '--deterministic', '--timeout', '0', ...args], { timeout: 120_000 });
async function report(...args) {
  const { status, stdout, stderr } = await blocking('--json', ...args);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

const work = (rounds) => `function crunch() { let sum = 0; for (let i = 0; i < ${rounds}; i++) sum += i % 7; return sum; }`;
const pageWith = (script) => `<!doctype html><p>Text</p><script>${script}\nrequestAnimationFrame(() => setTimeout(main));</script>`;
const busyPage = (rounds) => pageWith(`${work(rounds)}\nfunction main() { crunch(); }`);
const pageFile = (t, markup, more = {}) => path.join(scratchDir(t, { 'index.html': markup, ...more }), 'index.html');

test('the same page gives the same report, and a tenth more work shows as a tenth', async (t) => {
  const page = pageFile(t, busyPage(4e6));
  const [first, second, third] = await Promise.all([report(page), report(page), report(page, '--html', `${page}.report`)]);
  assert.deepEqual(second, first);
  assert.deepEqual(third, first);
  const ratio = (await report(pageFile(t, busyPage(4.4e6)))).longestTaskMs / first.longestTaskMs;
  assert.ok(ratio > 1.09 && ratio < 1.11, `the ratio is ${ratio}`);
});

test('a budget sets the exit status and names the function', async (t) => {
  const page = pageFile(t, busyPage(4e6));
  assert.equal((await blocking(page, '--budget', 'tbt=5000', '--budget', 'fcp=5000')).status, 0);
  const { status, stdout } = await blocking(page, '--budget', 'task=50');
  assert.equal(status, 1);
  assert.match(stdout, /Longest task is [\d.]+ ms, over its budget of 50 ms; crunch \(index\.html:1\)/);
  for (const wrong of ['speed=1', 'tbt', 'tbt=-1', 'tbt=1s', 'input=5']) {
    const refused = await blocking(page, '--budget', wrong);
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /^tabloop: --budget .*\n$/);
  }
});

test('a baseline is read however it was saved, and must fit', async (t) => {
  const page = pageFile(t, busyPage(4e6));
  const text = JSON.stringify(await report(page), null, 2);
  const dir = scratchDir(t, {
    'with bom.json': `\ufeff${text.replaceAll('\n', '\r\n')}`, 'wide.JSON': Buffer.from(`\ufeff${text}`, 'utf16le'),
    'other.json': '{ "version": 1 }', 'later.json': '{ "version": 2 }', 'cut.json': text.slice(0, 100),
  });
  const against = (name, ...args) => blocking(page, '--baseline', path.join(dir, name), ...args);
  for (const name of ['with bom.json', 'wide.JSON']) assert.match((await against(name)).stdout, /The gate passed/);
  for (const [name, args, cause] of [
    ['other.json', [], /is not a report/], ['cut.json', [], /is not a report/], ['later.json', [], /later release/],
    ['absent.json', [], /No such file/], ['wide.JSON', ['--device', 'mobile'], /its device is desktop, and this run's is mobile/],
  ]) {
    const { status, stderr } = await against(name, ...args);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test('a baseline of the first format still opens', async (t) => {
  const baseline = path.join(root, 'tests/cases/baselines/version-1.json');
  const { status, stdout } = await blocking(pageFile(t, busyPage(16e6)), '--baseline', baseline);
  assert.equal(status, 1);
  assert.match(stdout, /crunch \(index\.html:1\) grew from [1-9]\d+ to/);
});

async function bundledSite(t, rounds) {
  const dir = scratchDir(t, {
    'node_modules/heavy/index.js': `export ${work(rounds)}`,
    'src/app.js': "import { crunch } from 'heavy';\n\nfunction drawTable() {\n  document.title = 'é😀' + crunch();\n}\nrequestAnimationFrame(() => setTimeout(drawTable));",
  });
  const { metafile } = await (await load('esbuild')).build({
    absWorkingDir: dir, entryPoints: ['src/app.js'], outdir: 'dist', entryNames: '[name]-[hash]', bundle: true, minify: true,
    sourcemap: true, metafile: true, charset: 'utf8', banner: { js: '/* é */' },
  });
  const bundle = path.basename(Object.keys(metafile.outputs).find((name) => name.endsWith('.js')));
  fs.writeFileSync(path.join(dir, 'dist/index.html'), `<!doctype html><p>Text</p><script src="${bundle}"></script>`);
  return path.join(dir, 'dist');
}

test('a minified bundle is blamed by its source, in a baseline too', async (t) => {
  const before = await report(await bundledSite(t, 4e6));
  const [task] = before.longTasks;
  assert.ok(task.column > 1);
  assert.deepEqual([task.original.function, task.original.source], ['crunch', '../node_modules/heavy/index.js']);
  assert.deepEqual([task.nearestOwnFrame.original.function, task.nearestOwnFrame.original.line], ['drawTable', 3]);

  const baseline = path.join(scratchDir(t, { 'base.json': JSON.stringify(before) }), 'base.json');
  const { status, stdout } = await blocking(await bundledSite(t, 5e6), '--baseline', baseline);
  assert.equal(status, 1);
  assert.match(stdout, new RegExp(`crunch \\(.*heavy/index\\.js:1\\) grew from ${Math.round(task.selfMs)} to`));
});

test('a wrapper is not blamed for a slow built-in that its callee runs', async (t) => {
  const page = pageFile(t, pageWith(`const text = JSON.stringify(Array.from({ length: 20000 }, (_, i) => ({ i })));
    function readState() { for (const end = Date.now() + 200; Date.now() < end;) JSON.parse(text); }
    function main() { readState(); }`));
  const { longTasks } = JSON.parse((await run(tabloop, ['blocking', '--json', page])).stdout);
  assert.equal(longTasks.find((task) => task.source === 'timer').function, 'readState');
});

test('a slow built-in is counted by the size of its data', async (t) => {
  const parsing = (items) => report(pageFile(t, pageWith(`const text = '[' + '1234,'.repeat(${items}) + '0]';
    function readState() { for (let i = 0; i < 10; i++) JSON.parse(text); }
    function main() { readState(); }`)));
  const [[small], [large]] = (await Promise.all([parsing(1e5), parsing(2e5)])).map(({ longTasks }) => longTasks);
  assert.deepEqual([small.function, Math.round(large.durationMs / small.durationMs)], ['readState', 2]);
});

test('a broken page never passes a gate', async (t) => {
  const site = await serve(scratchDir(t, {
    'fine.html': '<p>Text', 'blank.html': '<!doctype html>', 'script.html': '<p>Text<script src="gone.js"></script>',
    'sheet.html': '<link rel="stylesheet" href="gone.css"><p>Text', 'module.html': '<p>Text<script type="module">import "./gone.js"</script>',
  }));
  t.after(site.close);
  for (const [page, cause] of [
    ['blank.html', /nothing was painted/], ['fine.html?status=500', /status 500/], ['script.html', /gone\.js: status 404/],
    ['sheet.html', /gone\.css: status 404/], ['module.html', /gone\.js: status 404/],
  ]) {
    const { status, stderr } = await blocking('--json', '--budget', 'tbt=9999', `${site.origin}/${page}`);
    assert.equal(status, 1, page);
    assert.match(stderr, cause);
  }
});

test('several runs give medians and their spread', async (t) => {
  const { runs, spread, longestTaskMs, conditions } = await report(pageFile(t, busyPage(4e6)), '--runs', '3', '--network', 'slow-4g');
  assert.equal(runs, 3);
  assert.deepEqual(spread.longestTaskMs, { min: longestTaskMs, max: longestTaskMs });
  assert.equal(conditions.network, 'slow-4g');
});

test("a page's text stays text in the terminal's report", async (t) => {
  const { stdout } = await blocking(pageFile(t, '<p>Text<script>throw new Error("\\x1b[2Jgone")</script>'));
  assert.match(stdout, /Uncaught Error: .*gone/);
  assert.ok(!stdout.includes('\x1b'));
});

test('the examples block as they say', { skip: Boolean(process.env.TABLOOP_SANITIZER) }, async () => {
  const example = (name) => report(path.join(root, 'examples/blocking', `${name}.html`));
  for (const name of ['one-task', 'microtasks']) {
    assert.deepEqual((await example(name)).longTasks.map((task) => task.function), ['countPrimesInSlice']);
  }
  for (const name of ['timeouts', 'yield', 'worker', 'batched']) assert.equal((await example(name)).totalBlockingTimeMs, 0, name);
  const thrashing = await example('thrashing');
  assert.equal(thrashing.forcedLayouts, 1499);
  assert.match(thrashing.worstCause.text, /^widenTags \(thrashing\.html:17\) forced 1499 layouts/);
});

test('the trace has the long task, on a named thread', async (t) => {
  const page = pageFile(t, busyPage(4e6));
  const { longestTaskMs } = await report(page, '--trace', `${page}.json`);
  const { traceEvents } = JSON.parse(fs.readFileSync(`${page}.json`));
  const task = traceEvents.find((event) => event.name === 'Task' && Math.abs(event.dur / 1000 - longestTaskMs) < 0.1);
  assert.equal(traceEvents.find((event) => event.ph === 'M' && event.tid === task.tid).args.name, 'js');
});

test('the HTML report draws its lanes and frames in Chromium, zooms, and shows text as text', async (t) => {
  const page = pageFile(t, `${busyPage(4e6)}<script>throw new Error('<\\/script><img src=x id=injected>')</script>`);
  await report(page, '--html', `${page}.report.html`);
  const server = await startBrowser(true);
  t.after(server.close);
  const browser = await (await load('puppeteer-core')).connect({ browserWSEndpoint: server.endpoint });
  const tab = await browser.newPage();
  const errors = [];
  tab.on('pageerror', (error) => errors.push(error));
  await tab.goto(`file://${page}.report.html`);
  const texts = (selector) => tab.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  assert.match((await texts('h1'))[0], /crunch \(index\.html:1\)/);
  for (const lane of ['js', 'render', 'page lock', 'index.html']) assert.ok((await texts('.lane > b')).includes(lane), lane);
  assert.match((await texts('#alerts li'))[0], /<img src=x id=injected>/);
  assert.equal(await tab.$eval('#filmstrip img', (image) => image.naturalWidth), 320);

  const ticks = await texts('.tick');
  const { x, y, width } = await (await tab.$('.axis .track')).scrollIntoView().then(() => tab.$('.axis .track')).then((track) => track.boundingBox());
  await tab.mouse.move(x + width / 4, y + 5);
  await tab.mouse.down();
  await tab.mouse.move(x + width / 2, y + 5);
  await tab.mouse.up();
  assert.notDeepEqual(await texts('.tick'), ticks);
  await tab.click('#whole');
  assert.deepEqual([await texts('.tick'), errors], [ticks, []]);
  await browser.disconnect();
});

test('the example has a torn frame only when the page lock is off', async (t) => {
  async function frameCount(lock) {
    const file = path.join(scratchDir(t), 'report.html');
    await report(path.join(root, 'examples/torn-frame.html'), '--page-lock', lock, '--html', file);
    return fs.readFileSync(file, 'utf8').match(/"jpeg":/g).length;
  }
  assert.equal(await frameCount('on'), 2);
  assert.ok(await frameCount('off') > 2);
});
