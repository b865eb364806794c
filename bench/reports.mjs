// Times `blocking` beside Lighthouse, what its profiler adds to a task, and `races`: node bench/reports.mjs [ROW...]
// Lighthouse is large, so it is not in package.json: npx fetches it, unless $LIGHTHOUSE names the program.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import os from 'node:os';
import path from 'node:path';
import { commandLine, root, run, serve, startBrowser, tabloop, tally } from '../tests/support/lib.mjs';

const options = commandLine('../../bench/cases');
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

const WORK = `function work() {
  const start = performance.now();
  for (let round = 0; round < 40; round++) {
    const list = document.createElement('ul');
    const rows = JSON.parse(JSON.stringify(Array.from({ length: 1500 }, (_, id) => ({ id, name: 'row ' + id * 7919 % 1000 }))));
    for (const { id, name } of rows.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      list.appendChild(document.createElement('li')).textContent = name.replace('row', id);
    }
  }
  fetch('/took?' + (performance.now() - start));
}`;
let tookMs;
const site = await serve(options.cases, (request, response, { pathname, search }) => {
  if (pathname === '/took') tookMs = Number(search.slice(1));
  const body = { '/took': '', '/products.json': '[]', '/task.html': `<p>Text<script>${WORK} setTimeout(work)</script>` }[pathname];
  return body !== undefined && response.setHeader('content-type', 'text/html').end(body);
});

async function timed(program, args) {
  const start = performance.now();
  const { status, stdout, stderr } = await run(program, args, { timeout: 300_000 });
  assert.ok(status <= 1, stderr);
  return { ms: performance.now() - start, stdout };
}

async function repeated(count, step) {
  const results = [];
  while (results.length < count) results.push(await step());
  return results;
}

// Each gives its line, and whether it met its target.
const ROWS = {
  async lighthouse() {
    const page = `${site.origin}/shop.html`;
    const [program, ...args] = process.env.LIGHTHOUSE ? [process.env.LIGHTHOUSE] : ['npx', '--yes', 'lighthouse@13'];
    const browser = await startBrowser(true);
    const flags = ['--only-categories=performance', '--output=json', '--quiet', '--no-enable-error-reporting', `--port=${new URL(browser.endpoint).port}`];
    const theirs = await repeated(3, () => timed(program, [...args, page, ...flags])).finally(browser.close);
    const ours = await repeated(3, () => timed(tabloop, ['blocking', '--json', page]));
    assert.ok(JSON.parse(theirs[0].stdout).audits['first-contentful-paint'].numericValue > 0);
    assert.ok(JSON.parse(ours[0].stdout).firstContentfulPaintMs > 0);
    const [peerMs, ourMs] = [theirs, ours].map((runs) => median(runs.map(({ ms }) => ms)));
    return [`peer ${peerMs.toFixed(0)} ms, tabloop ${ourMs.toFixed(0)} ms, ${(peerMs / ourMs).toFixed(0)}x`, peerMs / ourMs >= 10];
  },

  async profiling() {
    const taskUnder = (command) => timed(tabloop, [command, `${site.origin}/task.html`]).then(() => tookMs);
    const ratio = median(await repeated(15, async () => await taskUnder('blocking') / await taskUnder('run')));
    return [`adds ${((ratio - 1) * 100).toFixed(1)}% to a task of ${tookMs.toFixed(0)} ms`, ratio < 1.05];
  },

  async deterministic() {
    const audit = () => timed(tabloop, ['blocking', '--deterministic', '--json', `${site.origin}/task.html`]).then(({ stdout }) => stdout);
    const quiet = await repeated(10, audit);
    const hogs = os.cpus().map(() => spawn(process.execPath, ['-e', 'for (;;);']));
    const busy = await repeated(10, audit).finally(() => hogs.forEach((hog) => hog.kill()));
    const distinct = new Set([...quiet, ...busy]).size;
    await timed(tabloop, ['run', `${site.origin}/task.html`]);
    return [`${distinct} distinct report(s) in 20; counts ${JSON.parse(quiet[0]).longestTaskMs} ms for a task of ${tookMs.toFixed(0)} ms`, distinct === 1];
  },

  async races() {
    const { ms, stdout } = await timed(tabloop, ['races', '--json', '--max-schedules', '1000', path.join(root, 'bench/cases/racy.js')]);
    const perSecond = JSON.parse(stdout).explored / ms * 1000;
    return [`${perSecond.toFixed(0)} schedules a second, over ${JSON.parse(stdout).explored}`, perSecond >= 200];
  },
};

const results = tally();
for (const [name, measure] of Object.entries(ROWS).filter(([row]) => options.wanted(row))) {
  const [line, isMet] = await measure();
  console.log(`${name.padEnd(16)} ${line}`);
  results.add(name, !isMet && 'it misses its target');
}
site.close();
results.finish();
