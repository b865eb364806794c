// Times every command and the usual client calls on generated inputs, at a size and at a tenth of it, beside Chromium.
// A row fails if the two browsers' results differ, or if its time grows much faster than its input.
//   ./dev bench --wide [--scale N] [--cpu] [--alone] [ROW...]
// --cpu counts the browser's processor time, which a busy machine disturbs less; --alone leaves Chromium out.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine, load, run, startBrowser, tabloop, tally } from '../tests/support/lib.mjs';
import { processTree, readProc } from './processes.mjs';
import { serveInputs } from './wide/inputs.mjs';
import scripts from './wide/scripts.mjs';

const MAX_GROWTH = 25; // for ten times the input: caches and sorting account for more than 10
const NOISE_MS = 100; // growth is not judged below this
const TIMEOUT_MS = 60_000;

const options = commandLine('../../bench/cases', {
  scale: { type: 'string', default: '1' }, cpu: { type: 'boolean' }, alone: { type: 'boolean' },
});
const site = await serveInputs(options.cases);
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tabloop-wide-'));
const output = path.join(scratch, 'output');
const socket = path.join(scratch, 'socket');

/** For each thread under `pid`: nanoseconds on a processor, and how often it was given one. */
const threadStats = (pid) => processTree(pid).flatMap((id) => (readProc(`${id}/task`, fs.readdirSync) || []).map((thread) => {
  const [ns, , turns] = readProc(`${id}/task/${thread}/schedstat`).split(' ').map(Number);
  return { thread, ns, turns };
}));
const reapedMs = () => readProc('self/stat').split(') ')[1].split(' ').slice(13, 15).reduce((sum, ticks) => sum + ticks * 10, 0);

async function timed(step, pid) {
  if (!options.cpu) {
    const start = performance.now();
    return { value: await step(), ms: performance.now() - start };
  }
  const before = new Map(threadStats(pid).map(({ thread, ns }) => [thread, ns]));
  const reaped = reapedMs();
  const value = await step();
  return { value, ms: threadStats(pid).reduce((ms, { thread, ns }) => ms + (ns - (before.get(thread) ?? 0)) / 1e6, reapedMs() - reaped) };
}

/** Gives a function that starts something on its first call. All that was started is stopped at the end. */
const stops = [];
function lazily(start) {
  const started = new Map();
  return (key) => started.get(key) ?? started.set(key, start(key)).get(key);
}
const server = lazily(async (isPeer) => {
  const started = await startBrowser(isPeer);
  stops.push(started.close);
  return started;
});
const daemon = lazily(async () => {
  const child = spawn(tabloop, ['serve', '--socket', socket], { stdio: 'ignore' });
  stops.push(() => child.kill() && once(child, 'exit'));
  while (!fs.existsSync(socket) && child.exitCode === null) await sleep(10);
  return child.pid;
});

async function cli(...args) {
  const { status, stdout, stderr } = await run(tabloop, args, { timeout: TIMEOUT_MS, env: { ...process.env, TABLOOP_SOCKET: socket } });
  assert.equal(status, 0, stderr.slice(0, 500));
  return stdout;
}

// Each kind of row gives { size, hasPeer, measure(n, isPeer) }.
const command = (size, kind, ...args) => ({
  size,
  measure(n) {
    const url = site.url(kind, n);
    return timed(() => cli(...args, url));
  },
});
const tabCommand = (size, kind, name, ...args) => ({
  size,
  async measure(n) {
    const pid = await daemon();
    const url = site.url(kind, n);
    const id = (await cli('tab', 'open', name === 'goto' ? site.url('blank') : url)).trim();
    return timed(() => cli('tab', name, id, ...name === 'goto' ? [url] : args), pid).finally(() => cli('tab', 'close', id));
  },
});

const CLIENTS = {
  async puppeteer(endpoint) {
    const browser = await (await load('puppeteer-core')).connect({ browserWSEndpoint: endpoint, protocolTimeout: TIMEOUT_MS });
    const context = await browser.createBrowserContext();
    return { page: await context.newPage(), close: () => context.close().finally(() => browser.disconnect()) };
  },
  async playwright(endpoint) {
    const browser = await (await load('playwright-core')).chromium.connectOverCDP(endpoint);
    return { page: await browser.newPage({ viewport: { width: 800, height: 600 } }), close: () => browser.close() };
  },
};
const summary = (page) => page.evaluate(() => [document.title, document.querySelectorAll('*').length, document.querySelector('#end').offsetTop > 0]);
const nextFrames = (page) => page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** Times `step(page, n)` once the input `kind` has loaded and been drawn. */
const call = (client, size, kind, step) => ({
  size,
  hasPeer: true,
  async measure(n, isPeer) {
    const { endpoint, pid } = await server(isPeer);
    const { page, close } = await CLIENTS[client](endpoint);
    try {
      await page.goto(site.url(kind, n));
      await nextFrames(page);
      return await timed(() => step(page, n), pid);
    } finally {
      await close();
    }
  },
});
const puppeteer = (...args) => call('puppeteer', ...args);
const playwright = (...args) => call('playwright', ...args);

function visit(size, kind, client = 'puppeteer') {
  const row = call(client, size, 'blank', (page, n) => page.goto(site.url(kind, n)).then(() => summary(page)));
  return { ...row, measure: (n, isPeer) => site.url(kind, n) && row.measure(n, isPeer) };
}
const length = (value) => value.length;
const pngWidth = (bytes) => Buffer.from(bytes).readUInt32BE(16);

const ROWS = {
  'load-5mb-document': visit(6500, 'article'),
  'load-1mb-sheet': visit(11_000, 'sheet'),
  'load-2mb-bundle': visit(5500, 'bundle'),
  'load-100k-elements': visit(33_330, 'blocks'),
  ...Object.fromEntries(Object.entries({
    images: 1000, frames: 100, modules: 500, scripts: 2000, sheets: 2000, table: 10_000, ruled: 5000, flex: 10_000, wrap: 10_000,
    grid: 10_000, 'nested-flex': 30_000, 'nested-grid': 30_000, floats: 10_000, positioned: 20_000, columns: 5000, list: 20_000,
    paragraph: 200_000, spans: 30_000, form: 2000, options: 10_000, svg: 20_000,
  }).map(([kind, size]) => [`load-${kind}`, visit(size, kind)])),

  ...Object.fromEntries(Object.entries(scripts).map(([name, [size, kind, work]]) =>
    [`script-${name}`, puppeteer(size, kind, (page, n) => page.evaluate(work, n))])),

  'puppeteer-50mb-result': puppeteer(50e6, 'blank', (page, n) => page.evaluate((size) => 'seed "bed"'.repeat(size / 10), n).then(length)),
  'puppeteer-argument': puppeteer(10e6, 'blank', (page, n) => page.evaluate((text) => text.length, 'é'.repeat(n))),
  'puppeteer-objects': puppeteer(100_000, 'blank', (page, n) =>
    page.evaluate((size) => Array.from({ length: size }, (_, id) => ({ id, name: `n${id}` })), n).then(length)),
  'puppeteer-content': puppeteer(3000, 'article', (page) => page.content().then(length)),
  'puppeteer-set-content': puppeteer(20_000, 'blank', (page, n) =>
    page.setContent(`${'<p>Sow <b>thinly</b></p>'.repeat(n)}<p id="end">`).then(() => summary(page))),
  'puppeteer-handles': puppeteer(2000, 'blocks', (page) => page.$$('.card').then(length)),
  'puppeteer-click': puppeteer(20_000, 'blocks', (page) => page.click('#end').then(() => page.evaluate(() => scrollY))),
  'puppeteer-type': puppeteer(2000, 'form', (page) => page.type('#f7', 'sweet basil and thyme').then(() => page.$eval('#f7', (e) => e.value))),
  'puppeteer-screenshot': puppeteer(3000, 'article', (page) => page.screenshot().then(pngWidth)),
  'puppeteer-full-page': puppeteer(60, 'article', (page) => page.screenshot({ fullPage: true }).then(pngWidth)),
  'puppeteer-resize': puppeteer(2000, 'article', (page) => page.setViewport({ width: 500, height: 700 }).then(() => summary(page))),
  'puppeteer-accessibility': puppeteer(1000, 'blocks', async (page) => (await page.accessibility.snapshot()).name),
  'puppeteer-console': puppeteer(5000, 'blank', (page, n) => new Promise((resolve, reject) => {
    page.on('console', (message) => message.text() === `line ${n - 1}` && resolve(n));
    page.goto(site.url('logs', n)).catch(reject);
  })),
  'puppeteer-intercept': puppeteer(300, 'blank', async (page, n) => {
    await page.setRequestInterception(true);
    await page.on('request', (request) => request.continue()).goto(site.url('images', n));
    return summary(page);
  }),
  'puppeteer-cookies': puppeteer(2000, 'blank', async (page, n) => {
    const context = page.browserContext();
    await context.setCookie(...Array.from({ length: n }, (_, i) => ({ name: `c${i}`, value: 'v', domain: `site${i >> 4}.test` })));
    return context.cookies().then(length);
  }),

  'playwright-goto': visit(3000, 'article', 'playwright'),
  'playwright-click': playwright(10_000, 'blocks', (page) => page.locator('#end').click().then(() => page.evaluate(() => scrollY > 0))),
  'playwright-fill': playwright(1000, 'form', (page) => page.locator('#f7').fill('basil').then(() => page.locator('#f7').inputValue())),
  'playwright-by-text': playwright(3000, 'blocks', (page) => page.getByText('End', { exact: true }).count()),
  'playwright-by-role': playwright(1000, 'table', (page) => page.getByRole('link').count()),
  'playwright-texts': playwright(3000, 'table', (page) => page.locator('td').allTextContents().then(length)),
  'playwright-screenshot': playwright(1000, 'article', (page) => page.screenshot().then(pngWidth)),

  run: command(3000, 'article', 'run'),
  'run-console': command(100_000, 'logs', 'run'),
  'run-eval': command(3000, 'article', 'run', '--eval', '[...document.links].map((e) => e.textContent.length)'),
  'run-dump-dom': command(3000, 'article', 'run', '--dump-dom'),
  'run-screenshot': command(1000, 'images', 'run', '--screenshot', output),
  'run-full-page': command(200, 'article', 'run', '--full-page', '--screenshot', output),
  'run-trace': command(20_000, 'tasks', 'run', '--trace', output),
  explain: command(1000, 'tasks', 'explain'),
  'explain-json': command(1000, 'tasks', 'explain', '--json'),
  'explain-html': command(1000, 'tasks', 'explain', '--html', output),
  races: command(5000, 'tasks', 'races', '--max-schedules', '10'),
  blocking: command(3000, 'article', 'blocking'),
  'blocking-html': command(20_000, 'tasks', 'blocking', '--html', output),
  'tab-goto': tabCommand(3000, 'article', 'goto'),
  'tab-eval': tabCommand(3000, 'article', 'eval', 'document.body.textContent'),
  'tab-click': tabCommand(20_000, 'blocks', 'click', '#end'),
  'tab-type': tabCommand(2000, 'form', 'type', '#f7', 'sweet basil and thyme'),
  'tab-dom': tabCommand(3000, 'article', 'dom'),
  'tab-screenshot': tabCommand(5000, 'ruled', 'screenshot', output),
  'tab-logs': tabCommand(10_000, 'logs', 'logs'),
};

const columns = (name, ...cells) => console.log(name.padEnd(26) + cells.map((cell) => String(cell).padStart(10)).join(''));

async function compare(name, { size, hasPeer, measure }) {
  const n = Math.round(size * Number(options.scale) / 10) * 10;
  const small = await measure(n / 10, false);
  const large = await measure(n, false);
  const peer = hasPeer && !options.alone && await measure(n, true);
  const growth = large.ms / Math.max(small.ms, 1);
  columns(name, n, small.ms.toFixed(1), large.ms.toFixed(1), growth.toFixed(1),
    ...peer ? [peer.ms.toFixed(1), `${(peer.ms / large.ms).toFixed(2)}x`] : []);
  if (peer) assert.deepEqual(large.value, peer.value);
  assert.ok(growth < MAX_GROWTH || large.ms < NOISE_MS, `ten times the input took ${growth.toFixed(0)} times as long`);
}

/** No thread of the daemon or of a loaded tab may run while nothing happens. */
async function idle() {
  const pid = await daemon();
  await cli('tab', 'open', site.url('images', 20));
  const turns = () => threadStats(pid).reduce((sum, thread) => sum + thread.turns, 0);
  await sleep(1000);
  const before = turns();
  await sleep(3000);
  const wakeUps = Math.max(turns() - before, 0);
  console.log(`idle: ${wakeUps} wake-ups in 3 s`);
  assert.equal(wakeUps, 0);
}

process.on('SIGINT', () => process.exit(130));
const results = tally();
const attempt = (name, work) => options.wanted(name) && work().then(() => results.add(name), (error) => results.add(name, error.message));
columns(options.cpu ? 'ms of processor time' : 'ms', 'size', 'a tenth', 'tabloop', 'growth', ...options.alone ? [] : ['Chromium', 'ratio']);
for (const [name, row] of Object.entries(ROWS)) await attempt(name, () => compare(name, row));
await attempt('idle', idle);
for (const stop of stops) await stop();
site.close();
fs.rmSync(scratch, { recursive: true });
results.finish();
