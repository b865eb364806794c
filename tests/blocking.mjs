// Checks `tabloop blocking --json`: node blocking.mjs [--cases DIR] [--chromium] [--tries N] [NAME...]
//
// NAME.json mirrors the report on NAME.html. A field left out is free, { min, max } is a range, a list
// must have exactly these items, and a URL is given by its file name. Two more keys: `click` lists the
// selectors to click, and `requests` what the page must have asked for, as proof that its work ran.
// The server holds back whatever follows <!-- pause MS --> in a page for that long.
//
// What the cases take the report to mean, each as Chromium shows it with --chromium:
//   times        are milliseconds since navigation began.
//   idle         is `load`, then a second without a request or a long task. Timers and frames may go on.
//                With nothing at all pending, tabloop need not wait out the second.
//   long task    is over 50 ms with its microtasks, on the page's thread; a frame's callbacks are one task.
//   function     has the most self time, built-ins counted to their caller; `line` is any line of it, from 1.
//   TBT          cuts each task off at FCP and then takes 50 ms from it. It ends at idle, before the clicks.
//   frame gap    is the longest that a frame was kept waiting after FCP. An idle page has no gap.
//   forced       is a layout that a script's read made run. A read with nothing changed forces none.
//   blocks       is "render" if no paint may happen (a plain script in <head> too), else "parser".
//   durationMs   of a resource runs from its request to its last byte.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine, load, run, serve, startBrowser, tabloop, tally } from './support/lib.mjs';

const options = commandLine('blocking', { tries: { type: 'string', default: '4' } });
const LONG_MS = 50;
const QUIET_MS = 1000;

function blockingTime(tasks, paintMs) {
  const blocked = ({ startMs, durationMs }) => startMs + durationMs - Math.max(startMs, paintMs) - LONG_MS;
  return tasks.reduce((sum, task) => sum + Math.max(0, blocked(task)), 0);
}

async function tabloopReport(url, clicks) {
  const result = await run(tabloop, ['blocking', '--json', ...clicks.flatMap((selector) => ['--click', selector]), url]);
  if (result.status !== 0) throw new Error(`tabloop ended with ${result.signal ?? result.status}\n${result.stderr}`);
  return JSON.parse(result.stdout);
}

// Chromium's side: the same report, from a trace with CPU samples and from long-animation-frame entries.

const CATEGORIES = ['-*', 'devtools.timeline', 'disabled-by-default-devtools.timeline', 'blink.user_timing',
  'v8.execute', 'disabled-by-default-v8.cpu_profiler'];
const BLOCKS = { blocking: 'render', in_body_parser_blocking: 'parser' };
const INVOKERS = {
  script: /^(classic|module)-script/, timer: /TimerHandler/, 'animation-frame': /FrameRequestCallback/,
  idle: /IdleRequestCallback/, message: /\.onmessage$/, network: /XMLHttpRequest|Response\.|\.fetch/,
  input: /\.on(click|mouse\w+|pointer\w+)$/,
};

/** Waits until the page is idle, then gives its performance entries and its clock. */
async function idle(page) {
  for (let idleTime = QUIET_MS; ; idleTime = QUIET_MS / 4) {
    await page.waitForNetworkIdle({ idleTime });
    // A long frame is listed only once it has been presented.
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 100))));
    const state = JSON.parse(await page.evaluate(() => JSON.stringify({
      now: performance.now(),
      entries: ['paint', 'resource', 'long-animation-frame'].flatMap((type) => performance.getEntriesByType(type)),
    })));
    if (state.entries.every((entry) => entry.startTime + entry.duration < state.now - QUIET_MS)) return state;
  }
}

/** The page thread's CPU samples as { ts, frame }, each counted to the innermost function of the page. */
function cpuSamples(events, { pid, tid }) {
  const profile = events.find((e) => e.name === 'Profile' && e.pid === pid && e.tid === tid);
  const nodes = new Map();
  const frameOf = (node) => node && (node.callFrame.url ? node.callFrame : frameOf(nodes.get(node.parent)));
  let ts = profile.args.data.startTime;
  return events.filter((e) => e.name === 'ProfileChunk' && e.pid === pid && e.id === profile.id).flatMap((chunk) => {
    const { cpuProfile = {}, timeDeltas } = chunk.args.data;
    for (const node of cpuProfile.nodes ?? []) nodes.set(node.id, node);
    return (cpuProfile.samples ?? []).map((id, i) => ({ ts: ts += timeDeltas[i], frame: frameOf(nodes.get(id)) }));
  }).filter((sample) => sample.frame);
}

function hottest(samples) {
  const counts = new Map();
  for (const { frame } of samples) {
    const key = JSON.stringify({ function: frame.functionName, url: frame.url, line: frame.lineNumber + 1 });
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const [top] = [...counts].sort((a, b) => b[1] - a[1]);
  return top ? JSON.parse(top[0]) : { function: '', url: '', line: 0 };
}

async function chromiumReport(browser, url, clicks) {
  const page = await browser.newPage();
  let events, entries, idleMs;
  try {
    await page.goto(new URL('/echo', url).href); // A new renderer's first tasks are long on their own.
    await page.tracing.start({ categories: CATEGORIES });
    await page.goto(url);
    ({ entries, now: idleMs } = await idle(page));
    for (const selector of clicks) {
      await page.click(selector);
      ({ entries } = await idle(page));
    }
    events = JSON.parse(Buffer.from(await page.tracing.stop())).traceEvents.sort((a, b) => a.ts - b.ts);
  } finally {
    await page.close();
  }
  const start = events.find((e) => e.name === 'navigationStart' && e.args.data?.documentLoaderURL === url);
  const named = (name) => events.filter((e) => name.test(e.name) && e.pid === start.pid && e.tid === start.tid && e.ts >= start.ts);
  const within = (outer) => ({ ts }) => ts >= outer.ts && ts <= outer.ts + outer.dur;
  const samples = cpuSamples(events, start);
  const paintMs = entries.find((entry) => entry.name === 'first-contentful-paint').startTime;
  const frames = entries.filter((entry) => entry.entryType === 'long-animation-frame');
  const scripts = named(/^(EvaluateScript|FunctionCall|RunMicrotasks)$/);
  const inputs = named(/^EventTiming$/).map((e) => e.args.data).filter((data) => data?.interactionId);
  const longTasks = named(/^RunTask$/).filter((task) => task.dur > LONG_MS * 1000).map((task) => {
    const [startMs, durationMs] = [(task.ts - start.ts) / 1000, task.dur / 1000];
    const script = frames.flatMap((frame) => frame.scripts)
      .find((s) => s.startTime + s.duration / 2 > startMs && s.startTime + s.duration / 2 < startMs + durationMs);
    const source = Object.keys(INVOKERS).find((key) => INVOKERS[key].test(`${script?.invokerType} ${script?.invoker}`));
    return { startMs, durationMs, source: source ?? 'render', ...hottest(samples.filter(within(task))) };
  });
  return {
    firstContentfulPaintMs: paintMs,
    totalBlockingTimeMs: blockingTime(longTasks.filter((task) => task.startMs < idleMs), paintMs),
    longestFrameGapMs: Math.max(0, ...frames.map((f) => f.startTime + f.duration - Math.max(f.startTime, paintMs))),
    forcedLayouts: named(/^Layout$/).filter((layout) => scripts.some((script) => within(script)(layout))).length,
    longTasks,
    blockingResources: named(/^ResourceSendRequest$/).map((e) => e.args.data).filter((data) => BLOCKS[data.renderBlocking])
      .map((data) => ({
        url: data.url, kind: data.resourceType.toLowerCase(), blocks: BLOCKS[data.renderBlocking],
        durationMs: entries.find((entry) => entry.name === data.url)?.duration,
      })),
    interactions: inputs.filter((input) => input.type === 'click').map(({ interactionId }, i) => ({
      selector: clicks[i],
      inputToPaintMs: Math.max(...inputs.filter((input) => input.interactionId === interactionId).map((input) => input.duration)),
    })),
  };
}

// Judging a report.

const fileName = (url) => (URL.canParse(url) ? path.posix.basename(new URL(url).pathname) : `(not a URL) ${url}`);
const show = (value) => JSON.stringify(value, (_, item) => (typeof item === 'number' ? Math.round(item) : item));

function* differences(want, got, where) {
  if (Array.isArray(want) && got?.length !== want.length) {
    yield `${where}: want ${want.length} item(s), got ${show(got)}`;
  } else if (typeof want !== 'object') {
    if (want !== (where.endsWith('.url') ? fileName(got) : got)) yield `${where}: want ${show(want)}, got ${show(got)}`;
  } else if ('min' in want || 'max' in want) {
    const fits = typeof got === 'number' && got >= (want.min ?? 0) && got <= (want.max ?? Infinity);
    if (!fits) yield `${where}: want ${show(want)}, got ${show(got)}`;
  } else {
    for (const key of Object.keys(want)) yield* differences(want[key], got?.[key], `${where}.${key}`);
  }
}

/** Beyond its case, a report must have every field and a TBT that agrees with its own tasks. */
function problems(want, report, clicks) {
  const { longTasks, blockingResources, firstContentfulPaintMs } = report;
  longTasks.sort((a, b) => a.startMs - b.startMs);
  blockingResources.sort((a, b) => fileName(a.url).localeCompare(fileName(b.url)));
  const [any, total, rounding] = [{ min: 0 }, blockingTime(longTasks, firstContentfulPaintMs), 2 * longTasks.length];
  const always = {
    firstContentfulPaintMs: { min: 1 }, longestFrameGapMs: any, forcedLayouts: any,
    totalBlockingTimeMs: { min: clicks.length ? 0 : total - rounding, max: total + rounding },
    longTasks: longTasks.map(() => ({ startMs: any, durationMs: { min: LONG_MS } })),
    interactions: clicks.map((selector) => ({ selector, inputToPaintMs: any })),
  };
  // A browser's own start-up may make a task a little long. What a case plants before FCP is longer.
  const startUp = (task) => task.startMs < firstContentfulPaintMs && task.durationMs < 200;
  const planted = { ...report, longTasks: longTasks.filter((task) => !startUp(task)) };
  return [...differences(want, planted, 'report'), ...differences(always, report, 'report')];
}

const requested = new Set();
const server = await serve(options.cases, async (request, response, url) => {
  requested.add(url.pathname + url.search);
  const file = path.join(options.cases, path.basename(url.pathname));
  if (!file.endsWith('.html') || !fs.existsSync(file)) return false;
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' });
  for (const [i, piece] of fs.readFileSync(file, 'utf8').split(/<!-- pause (\d+) -->/).entries()) {
    if (i % 2) await sleep(Number(piece));
    else response.write(piece);
  }
  response.end();
  return true;
});
const chromium = options.chromium && await startBrowser(true);
const browser = chromium && await (await load('puppeteer-core')).connect({ browserWSEndpoint: chromium.endpoint });

async function check(name) {
  const { click = [], requests = [], ...want } = JSON.parse(fs.readFileSync(path.join(options.cases, `${name}.json`), 'utf8'));
  const url = `${server.origin}/${name}.html`;
  requested.clear();
  const report = await (browser ? chromiumReport(browser, url, click) : tabloopReport(url, click));
  const missing = requests.filter((request) => !requested.has(request)).map((request) => `never requested ${request}`);
  return [...problems(want, report, click), ...missing].join('\n');
}

const results = tally();
const names = fs.readdirSync(options.cases).filter((file) => file.endsWith('.html')).map((file) => path.basename(file, '.html'));
for (const name of names.filter(options.wanted)) {
  let problem = await check(name).catch(String);
  // A busy machine can stretch a short task into a long one. A crash gets no second try.
  for (let tries = 1; problem.startsWith('report') && tries < Number(options.tries); tries++) {
    console.log(`again ${name}: ${problem.split('\n')[0]}`);
    problem = await check(name).catch(String);
  }
  results.add(name, problem);
}
server.close();
if (browser) await browser.disconnect().then(chromium.close);
results.finish();
