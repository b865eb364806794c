import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { chromium, load, root, run, scratchDir, startBrowser, tabloop } from '../support/lib.mjs';

const lesson = (name) => path.join(root, 'examples/loop', name);
const script = (t, source, name = 'script.js') => path.join(scratchDir(t, { [name]: source }), name);
const printing = (steps, line) => steps.find(({ output }) => output.includes(line));

async function explain(...args) {
  const result = await run(tabloop, ['explain', '--json', ...args]);
  assert.ok(result.stdout, result.stderr);
  return { ...result, ...JSON.parse(result.stdout) };
}

for (const loop of ['browser', 'node']) {
  test(`${loop}: the queues hold what is really in them, tick by tick`, async () => {
    const { steps, callbacks } = await explain('--loop', loop, lesson('await-ticks.js'));
    const seen = steps
      .filter(({ output }) => output.length)
      .map(({ output, line, microtasks, tasks }) => [...output, line, microtasks, tasks.length]);
    assert.deepEqual(seen, [
      ['work starts', 3, [], 1],
      ['script ends', 17, ['await in work:4', 'then:15'], 1],
      ['after one await', 5, ['then:15'], 1],
      ['link 1', 15, ['await in work:6'], 1],
      ['after two', 7, ['then:16'], 1],
      ['link 2', 16, [], 1],
      ['timeout', 11, [], 0],
    ]);
    assert.deepEqual(steps[0].tasks, []);
    assert.deepEqual(printing(steps, 'work starts').stack, [
      'work (await-ticks.js:3)',
      '<anonymous> (await-ticks.js:13)',
    ]);
    const timer = steps.findLast(({ kind }) => kind === 'task');
    assert.equal(callbacks[timer.callback - 1].queuedFrom.line, 10);
    assert.ok(timer.why);
  });
}

test('watching changes no order: every promise case prints what it does in a plain run', async () => {
  const folder = path.join(root, 'tests/cases/console/browser');
  const cases = fs
    .readdirSync(folder)
    .filter((name) => /^(promise|async|await|for-await|microtask-|mutation|error-stack|unhandled).*\.js$/.test(name));
  assert.ok(cases.length > 10);
  for (const name of cases) {
    const { steps } = await explain(path.join(folder, name));
    const expected = fs.readFileSync(path.join(folder, name.replace(/js$/, 'expected')), 'utf8');
    assert.equal(`${steps.flatMap(({ output }) => output).join('\n')}\n`, expected, name);
  }
});

test('timers and requests wait outside the queues, and a frame takes the lock', async (t) => {
  const dir = scratchDir(t, {
    'data.txt': 'data',
    'page.html':
      "<p>text</p>\n<script>\nsetTimeout(() => {}, 60000);\nfetch('data.txt').then(() => {});\nconsole.log('asked');\n</script>",
  });
  const { steps, sources } = await explain(path.join(dir, 'page.html'));
  const { tasks, timers, requests, lock, line } = printing(steps, 'asked');
  assert.deepEqual(
    { tasks, timers, requests, lock, line },
    { tasks: [], timers: ['setTimeout:3'], requests: ['request data.txt:4'], lock: 'js', line: 5 },
  );
  assert.equal(steps.find(({ kind }) => kind === 'render').lock, 'render');
  assert.equal(sources[0].lines[0], '<p>text</p>');
});

test("each of Node's callbacks runs in its phase", async () => {
  const { steps } = await explain('--loop', 'node', lesson('six-phases.js'));
  for (const { output, phase } of steps.filter((step) => step.output.length)) assert.equal(output[0].slice(3), phase);
  const ticks = await explain('--loop', 'node', lesson('next-tick.js'));
  assert.deepEqual(printing(ticks.steps, 'script').ticks, ['process.nextTick:4']);
});

test('a schedule is replayed', async () => {
  const { steps } = await explain('--loop', 'node', '--schedule', '1:1', lesson('timeout-or-immediate.js'));
  assert.deepEqual(
    steps.flatMap(({ output }) => output),
    ['immediate', 'timeout'],
  );
});

for (const source of [
  'for (let i = 0; i < 1e6; i++) setTimeout(() => {})',
  'setInterval(() => {}, 1000)',
  '(async () => { for (;;) await null; })()',
  'for (;;) console.log(1)',
]) {
  test(`it is cut, with a note: ${source}`, async (t) => {
    for (const loop of ['browser', 'node']) {
      const { steps, truncated, stderr, status } = await explain(
        '--loop',
        loop,
        '--max-steps',
        '50',
        script(t, source),
      );
      assert.deepEqual([steps.length, truncated, status], [50, true, 0]);
      assert.match(stderr, /cut after 50 steps \(--max-steps\)/);
    }
  });
}

test('the table keeps line numbers inside a code fence, and text as text', async (t) => {
  const { stdout } = await run(tabloop, [
    'explain',
    script(t, "```js\nsetTimeout(() => console.log('\\x1b[31mred'));\n```\n"),
  ]);
  assert.match(stdout, /^step +line +what happens +microtasks +tasks +waiting\n/);
  assert.match(stdout, /\d+ +2 +queue setTimeout:2 #2 +- +2 +-\n[^]*print: .*red/);
  assert.ok(!stdout.includes('\x1b'));
});

const hasChromium = (await run(chromium, ['--version'])).status === 0;

test(
  'the page steps by buttons, keys and slider, in light and dark, and needs nothing else',
  { skip: !hasChromium },
  async (t) => {
    const hostile = '</script><img src=x onerror=alert(1)><!--';
    const file = script(
      t,
      `setTimeout(() => console.log(${JSON.stringify(hostile)}));\nqueueMicrotask(() => console.log('first'));`,
    );
    const report = path.join(path.dirname(file), 'report.html');
    const { steps } = await explain(file, '--html', report);

    const server = await startBrowser(true);
    t.after(server.close);
    const browser = await (await load('puppeteer-core')).connect({ browserWSEndpoint: server.endpoint });
    const page = await browser.newPage();
    const troubles = [];
    page.on('pageerror', (error) => troubles.push(error.message));
    page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
    await page.goto(`file://${report}`);
    const texts = (selector) => page.$$eval(selector, (elements) => elements.map((element) => element.textContent));
    const background = () =>
      page.$eval('body', (body) => body.ownerDocument.defaultView.getComputedStyle(body).backgroundColor);

    await page.click('#next');
    await page.keyboard.press('ArrowRight');
    assert.deepEqual(await texts('#queues .chip span'), ['queueMicrotask:2', 'setTimeout:1']);
    assert.match((await texts('#source .current'))[0], /^queueMicrotask/);
    await page.keyboard.press('End');
    assert.deepEqual(await texts('#console li'), ['first', hostile]);
    await page.click('#back');
    assert.deepEqual(await texts('#position'), [`${steps.length - 1} / ${steps.length}`]);
    const slider = await (await page.$('#slider')).boundingBox();
    await page.mouse.click(slider.x + 1, slider.y + slider.height / 2);
    assert.deepEqual(await texts('#console li, #queues .chip'), []);

    const light = await background();
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
    assert.notEqual(await background(), light);
    await page.click('#theme');
    assert.equal(await background(), light);
    assert.deepEqual(troubles, []);
    await browser.disconnect();
  },
);

test("a real click's listeners are calls of one task, with microtasks between them", async (t) => {
  const page = `<p id="text"><b id="word">word</b></p><script>
    word.onclick = function inner() { (async () => { await null; })(); };
    text.onclick = function outer() {};</script>`;
  const { steps } = await explain(script(t, page, 'page.html'), '--click', '#word');
  const labels = steps.filter(({ kind }) => !['render', 'end'].includes(kind)).map(({ label }) => label);
  assert.deepEqual(labels.slice(1), ['run input inner:2', 'queue await', 'run await', 'call outer']);
});
