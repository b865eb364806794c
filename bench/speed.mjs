// Times tabloop beside Chromium and Node on the same work, in one run, and holds each ratio to its target.
//   ./dev bench [--scale N] [--chromium] [ROW...]      --chromium measures the peers alone
import assert from 'node:assert/strict';
import path from 'node:path';
import { chromium, chromiumFlags, commandLine, load, run, serve, startBrowser, tabloop, tally } from '../tests/support/lib.mjs';
import { processTree, readProc } from './processes.mjs';

const options = commandLine('../../bench/cases', { scale: { type: 'string', default: '1' } });
const sized = (count) => Math.round(count * Number(options.scale));
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const puppeteer = await load('puppeteer-core');

const products = Array.from({ length: sized(60) }, (_, i) => ({
  name: `Variety ${i}`, price: 1 + i / 7, note: `Sow thinly in week ${i % 52}, and keep the bed moist until it sprouts.`,
}));
const site = await serve(options.cases, (request, response, url) =>
  url.pathname === '/products.json' && response.end(JSON.stringify(products)));
const shop = `${site.origin}/shop.html`;

/** Median milliseconds of one call of `step`, after one call that is not counted. */
async function timed(count, step) {
  const times = [];
  let value = await step(0);
  for (let i = 1; i <= count; i++) {
    const start = performance.now();
    value = await step(i);
    times.push(performance.now() - start);
  }
  return { figure: median(times), value };
}

/** Proportional set size of a process and all its descendants, in MiB. */
const treeMemory = (pid) => processTree(pid)
  .reduce((total, id) => total + Number(/^Pss:\s+(\d+)/m.exec(readProc(`${id}/smaps_rollup`))?.[1] ?? 0) / 1024, 0);

const command = (peerLine, ourArgs, digest = (text) => text) => (isPeer) => timed(7, async () => {
  const { status, stdout, stderr } = await (isPeer ? run(peerLine[0], peerLine.slice(1)) : run(tabloop, ourArgs));
  assert.equal(status, 0, stderr);
  return digest(stdout);
});
const script = (name) => {
  const file = path.join(options.cases, name);
  return command([process.execPath, file], ['run', '--loop', 'node', file]);
};
const driven = (measure) => async (isPeer) => {
  const server = await startBrowser(isPeer);
  try {
    const browser = await puppeteer.connect({ browserWSEndpoint: server.endpoint, protocolTimeout: 30_000 });
    return await measure(browser, server.pid).finally(() => browser.disconnect());
  } finally {
    await server.close();
  }
};
const inPage = (name, size) => driven(async (browser) => {
  const page = await browser.newPage();
  const runs = [];
  for (let i = 0; i < 5; i++) {
    await page.goto(`${site.origin}/work.html?${i}`);
    runs.push(await page.evaluate(async (workload, count) => {
      const start = performance.now();
      const value = await window.work[workload](count);
      return { figure: performance.now() - start, value };
    }, name, sized(size)));
  }
  return { figure: median(runs.map((one) => one.figure)), value: runs[0].value };
});
async function visitShop(page, visit) {
  await page.goto(`${shop}?page=${visit}`);
  await page.waitForFunction(() => document.querySelector('.price') !== null, { polling: 'mutation' });
  return page.evaluate(() => Array.from(document.querySelectorAll('.price'), (e) => e.textContent).join());
}

// name: [how many times better than the peer it must be, unit, measurement]
const ROWS = {
  'cold-page': [10, 'ms', command([chromium, ...chromiumFlags, '--virtual-time-budget=1000', '--dump-dom', shop],
    ['run', '--dump-dom', shop], (html) => html.match(/class="price">\d/g)?.length)],
  'cold-script': [2, 'ms', script('hello.cjs')],
  'node-immediates': [2, 'ms', script('immediates.cjs')],
  'open-tab': [5, 'ms', driven((browser) => timed(20, async () => {
    const page = await browser.newPage();
    return page.evaluate(() => 6 * 7).finally(() => page.close());
  }))],
  navigate: [5, 'ms', driven(async (browser) => {
    const page = await browser.newPage();
    return timed(40, (visit) => visitShop(page, visit));
  })],
  screenshot: [3, 'ms', driven(async (browser) => {
    const page = await browser.newPage();
    await visitShop(page, 0);
    return timed(9, async (i) => {
      await page.evaluate((text) => { document.querySelector('b').textContent = text; }, `Catalogue ${i}`);
      return Buffer.from(await page.screenshot()).readUInt32BE(16);
    });
  })],
  'memory-50-tabs': [10, 'MiB', driven(async (browser, pid) => {
    let value;
    for (let i = 0; i < 50; i++) value = await visitShop(await browser.newPage(), i);
    return { figure: treeMemory(pid), value };
  })],
  messages: [4, 'ms', inPage('messages', 30_000)],
  timers: [4, 'ms', inPage('timers', 30_000)],
  fetches: [4, 'ms', inPage('fetches', 300)],
  layout: [2, 'ms', inPage('layout', 5000)],
  relayout: [2, 'ms', inPage('relayout', 2000)],
  // These two are bound by the interpreter, against a JIT.
  preact: [0.5, 'ms', inPage('preact', 1000)],
  microtasks: [0.1, 'ms', inPage('microtasks', 300_000)],
};

const results = tally();
for (const [name, [target, unit, measure]] of Object.entries(ROWS)) {
  if (!options.wanted(name)) continue;
  try {
    const peer = await measure(true);
    const peerColumns = `${name.padEnd(16)} peer ${peer.figure.toFixed(1).padStart(7)} ${unit}`;
    assert.ok(peer.value, 'the peer gave no value');
    if (options.chromium) {
      console.log(peerColumns);
      results.add(name);
      continue;
    }
    const ours = await measure(false);
    assert.deepEqual(ours.value, peer.value);
    const ratio = peer.figure / ours.figure;
    console.log(`${peerColumns}   tabloop ${ours.figure.toFixed(1).padStart(7)} ${unit}   ${ratio.toFixed(2)}x`);
    results.add(name, ratio < target && `${ratio.toFixed(2)}x, and the target is ${target}x`);
  } catch (error) {
    results.add(name, error.message);
  }
}
site.close();
results.finish();
