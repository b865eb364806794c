// Drives the browser with unmodified Puppeteer and Playwright.
//   node clients.mjs [--cases DIR] [--chromium] [NAME...]
// DIR holds site/, puppeteer.mjs and playwright.mjs. Each module's default export maps names to
// async flows. A flow has its own connection, context, page and web server, and is given:
//   browser, context, page   the client's objects
//   origin                   where site/ is served (see `serve` in lib.mjs)
//   routes                   set routes['/path'] = (request, response) => ... to answer a path by hand
//   hits                     the paths that the server has been asked for, in order
//   endpoint, connect(url)   the ws:// endpoint, and one more connection to a ws:// or http:// URL
//   closedOrigin()           an origin on loopback where nothing listens any more
//   png(bytes)               { size: [width, height], at(x, y): '#rrggbb' }
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { commandLine, load, serve, startBrowser, tally } from './support/lib.mjs';

const LIMIT = 60_000;
const STEP_LIMIT = 45_000; // The clients give up first, since they can say what they waited for.

const options = commandLine('clients');
const site = path.join(options.cases, 'site');
const puppeteer = await load('puppeteer-core');
const playwright = await load('playwright-core');
const { PNG } = await load('pngjs');

const clients = {
  puppeteer: {
    connect: (url) => puppeteer.connect(url.startsWith('ws:') ? { browserWSEndpoint: url } : { browserURL: url }),
    newContext: (browser) => browser.createBrowserContext(),
    disconnect: (browser) => browser.disconnect(),
  },
  playwright: {
    connect: (url) => playwright.chromium.connectOverCDP(url),
    newContext: (browser) => browser.newContext(),
    disconnect: (browser) => browser.close(), // Over CDP this leaves the browser running.
  },
};

function png(bytes) {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes));
  const at = (x, y) => `#${data.subarray((y * width + x) * 4).toString('hex', 0, 3)}`;
  return { size: [width, height], at };
}

async function closedOrigin() {
  const server = await serve(site);
  server.close();
  return server.origin;
}

function limited(what, promise) {
  let timer;
  const late = new Promise((_, reject) => { timer = setTimeout(reject, LIMIT, new Error(`${what} took over ${LIMIT} ms`)); });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

// A client that meets a message it does not expect may throw where no flow can catch it.
let failFlow = () => {};
process.on('uncaughtException', (error) => failFlow(error));

async function runFlow(client, flow, endpoint) {
  const routes = {};
  const hits = [];
  const server = await serve(site, (request, response, { pathname }) => {
    hits.push(pathname);
    routes[pathname]?.(request, response);
    return pathname in routes;
  });
  const connections = [];
  const connect = async (url) => {
    const connection = await client.connect(url);
    connections.push(connection);
    return connection;
  };
  const wholeFlow = async () => {
    const browser = await connect(endpoint);
    const context = await client.newContext(browser);
    const page = await context.newPage();
    page.setDefaultTimeout(STEP_LIMIT);
    await flow({ browser, context, page, origin: server.origin, routes, hits, endpoint, connect, closedOrigin, png });
    await context.close();
    for (const connection of connections) await client.disconnect(connection);
  };
  const thrown = new Promise((_, reject) => { failFlow = reject; });
  await limited('the flow', Promise.race([wholeFlow(), thrown])).finally(server.close);
}

/** The message, and the line of the flow that failed. */
function describe(error) {
  const where = /(?:puppeteer|playwright)\.mjs:\d+/.exec(error?.stack)?.[0];
  return stripVTControlCharacters(`${error?.message ?? error}`).trim().slice(0, 1500) + (where ? `\nat ${where}` : '');
}

const results = tally();
// The flows share one browser, which is replaced after a failure. If it cannot start, they all fail.
let daemon;
async function stopDaemon() {
  const running = await daemon?.catch(() => {});
  if (!running) return;
  daemon = undefined;
  await running.close();
  await sleep(100); // What the last flow left pending rejects now, and not in the next flow.
}

for (const [clientName, client] of Object.entries(clients)) {
  const { default: flows } = await import(pathToFileURL(path.join(options.cases, `${clientName}.mjs`)));
  for (const [flowName, flow] of Object.entries(flows)) {
    const name = `${clientName}/${flowName}`;
    if (!options.wanted(name)) continue;
    try {
      daemon ??= limited('starting', startBrowser(options.chromium));
      await runFlow(client, flow, (await daemon).endpoint);
      results.add(name);
    } catch (error) {
      results.add(name, describe(error));
      await stopDaemon();
    }
  }
}
await stopDaemon();
results.finish();
process.stdout.write('', () => process.exit()); // A failed flow may have left a client's timers running.
