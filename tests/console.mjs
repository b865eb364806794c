// Compares what each case logs with its NAME.expected, in which `-- or --` separates alternatives.
//
//   node console.mjs [--cases DIR] [--chromium] [--record] [NAME...]
//
// --chromium runs the reference instead of tabloop: Chromium, this Node, or the Node 10 in $NODE10.
// --record writes the reference's output to NAME.expected, unless that file already allows it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { bestOf, commandLine, load, run, serve, startBrowser, tabloop, tally } from './support/lib.mjs';

const LOOPS = { browser: 'browser', apps: 'browser', node: 'node', node10: 'node10' };
const NODES = { node: process.execPath, node10: process.env.NODE10 };
// Chromium never says that a page is idle, so a case is over once it has been quiet for long enough.
const QUIET_MS = { matching: 250, otherwise: 1500 };
const TIMEOUT_MS = 60_000;
// A case's timers are real, so a busy machine can reorder them. A crash throws, and gets no second try.
const TRIES = 5;

const options = commandLine('console');
const useReference = options.chromium || options.record;

function* findCases() {
  for (const [folder, loop] of Object.entries(LOOPS)) {
    const dir = path.join(options.cases, folder);
    if (!fs.existsSync(dir) || (useReference && loop === 'node10' && !NODES.node10)) continue;
    for (const entry of fs.readdirSync(dir).sort()) {
      const { name: stem, ext } = path.parse(entry);
      const name = `${folder}/${stem}`;
      if (!['.js', '.mjs', '.html'].includes(ext) || !options.wanted(name)) continue;
      const expectedFile = path.join(dir, `${stem}.expected`);
      const allowed = fs.existsSync(expectedFile)
        ? fs.readFileSync(expectedFile, 'utf8').split(/^-- or --\n/m)
        : [];
      yield { name, ext, loop, file: path.join(dir, entry), expectedFile, allowed };
    }
  }
}

/** Answers NAME.js?page with an empty page whose one script is NAME.js. */
function wrapperPage(request, response, url) {
  if (url.search !== '?page') return false;
  const type = url.pathname.endsWith('.mjs') ? ' type="module"' : '';
  response.writeHead(200, { 'content-type': 'text/html' });
  response.end(`<!doctype html><meta charset="utf-8"><body><script${type} src="${url.pathname}"></script>`);
  return true;
}

async function outputOf(program, args, cwd) {
  const { stdout, stderr, status, signal } = await run(program, args, { cwd, timeout: TIMEOUT_MS });
  if (status === 0) return stdout;
  throw new Error(`${signal ? `killed by ${signal}` : `exit status ${status}`}\n${stdout}${stderr}`.trimEnd());
}

async function outputInChromium(url, allowed) {
  const context = await browser.createBrowserContext();
  try {
    const page = await context.newPage();
    const requests = new Set();
    let output = '';
    let activeAt = 0;
    const on = (event, handler) => page.on(event, (value) => { activeAt = Date.now(); handler(value); });
    on('console', (message) => { if (message.type() === 'log') output += `${message.text()}\n`; });
    on('request', (request) => requests.add(request));
    for (const event of ['response', 'requestfailed']) on(event, (value) => requests.delete(value.request?.() ?? value));
    await page.goto(url, { timeout: TIMEOUT_MS });
    activeAt = Date.now();
    const deadline = activeAt + TIMEOUT_MS;
    const busy = () => (allowed.includes(output)
      ? Date.now() - activeAt < QUIET_MS.matching
      : Date.now() - activeAt < QUIET_MS.otherwise || requests.size > 0);
    while (busy() && Date.now() < deadline) await sleep(25);
    return output;
  } finally {
    await context.close();
  }
}

function runInBrowser({ name, ext, file, allowed }) {
  const url = `${server.origin}/${name}${ext}`;
  if (useReference) return outputInChromium(ext === '.html' ? url : `${url}?page`, allowed);
  return outputOf(tabloop, ['run', '--loop', 'browser', ext === '.html' ? url : file]);
}

/** Runs a copy in a scratch folder, where the case may write and no package.json sets its module type. */
async function runInNode({ loop, file }) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tabloop-check-'));
  try {
    const copy = path.join(scratch, path.basename(file));
    fs.copyFileSync(file, copy);
    if (useReference) return await outputOf(NODES[loop], [copy], scratch);
    return await outputOf(tabloop, ['run', '--loop', loop, copy], scratch);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives what is wrong with a case, or nothing. */
async function check(testCase) {
  const { loop, allowed, expectedFile } = testCase;
  const output = await (loop === 'browser' ? runInBrowser(testCase) : runInNode(testCase));
  if (!output) return 'logged nothing';
  if (allowed.includes(output)) return;
  if (options.record) return fs.writeFileSync(expectedFile, output);
  const show = (text) => text.trimEnd().replace(/^/gm, '  ');
  return `expected:\n${allowed.map(show).join('\nor:\n')}\ngot:\n${show(output)}`;
}

const cases = [...findCases()];
const server = await serve(options.cases, wrapperPage);
const chromium = useReference && cases.some(({ loop }) => loop === 'browser') && await startBrowser(true);
const browser = chromium && await (await load('puppeteer-core')).connect({ browserWSEndpoint: chromium.endpoint });
const results = tally();
for (const testCase of cases) {
  results.add(testCase.name, await bestOf(TRIES, () => check(testCase)).catch((error) => error.message));
}
if (chromium) {
  await browser.disconnect();
  await chromium.close();
}
server.close();
results.finish();
