// The DevTools port: who may use it, what it says of itself, launching, and a pool behind HAProxy.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { connect, descendants, isRunning, site, startDaemon, until } from '../support/daemon.mjs';
import { load, root, run, scratchDir, serve, tabloop } from '../support/lib.mjs';

const puppeteer = await load('puppeteer-core');
const TOKEN = 'c2VjcmV0+/=';
const WITH_TOKEN = { env: { ...process.env, TABLOOP_TOKEN: TOKEN } };
const UPGRADE = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==', 'sec-websocket-version': '13' };

function get(endpoint, target, headers = {}) {
  return new Promise((resolve, reject) => {
    http.get(`http://${new URL(endpoint).host}${target}`, { headers, agent: false })
      .on('response', async (response) => resolve({ status: response.statusCode, body: await text(response) }))
      .on('upgrade', (response, socket) => resolve({ status: 101 }, socket.destroy()))
      .on('error', reject);
  });
}

const statusOf = async (...request) => (await get(...request)).status;

test('the loopback port refuses a foreign Host, any Origin and a wrong path', async (t) => {
  const { endpoint } = await startDaemon(t, ['--port', '0']);
  const { pathname, hostname, port } = new URL(endpoint);
  assert.equal(hostname, '127.0.0.1');
  assert.equal(await statusOf(endpoint, pathname, UPGRADE), 101);
  assert.equal(await statusOf(endpoint, '/json/version', { host: `localhost:${port}` }), 200);
  assert.equal(await statusOf(endpoint, '/json/version', { host: `localhost.example:${port}` }), 403);
  assert.equal(await statusOf(endpoint, pathname, { ...UPGRADE, origin: `http://127.0.0.1:${port}` }), 403);
  assert.equal(await statusOf(endpoint, '/devtools/browser/0', UPGRADE), 404);
  assert.equal(await statusOf(endpoint, pathname), 400);
  assert.match(await text(net.connect(port, hostname).setEncoding('utf8').on('connect', function say() { this.write('hello\r\n\r\n'); })), /^HTTP\/1.1 400/);
});

test('the loopback port does not serve the daemon\'s own tabs', async (t) => {
  for (const model of ['process', 'thread']) {
    const { endpoint, json, succeed } = await startDaemon(t, ['--port', '0', '--model', model]);
    const { id, httpStatus } = await json('open', `http://${new URL(endpoint).host}/json/version`);
    assert.equal(httpStatus, 403);
    assert.match(await succeed('dom', id), /does not serve its own tabs/);
  }
});

test('another user is served neither on the port nor on the socket', { skip: process.getuid() !== 0 && 'needs root' }, async (t) => {
  const { endpoint, socket } = await startDaemon(t, ['--port', '0']);
  const asNobody = async (source) => (await run(process.execPath, ['-e', source], { uid: 65534, gid: 65534, cwd: '/' })).stdout;
  assert.equal(await asNobody(`fetch("http://${new URL(endpoint).host}/json/version").then((reply) => console.log(reply.status))`), '403\n');
  fs.chmodSync(path.dirname(socket), 0o755);
  fs.chmodSync(socket, 0o777);
  assert.equal(await asNobody(`const socket = net.connect(${JSON.stringify(socket)}).on("data", () => console.log("served")).on("error", () => {});
    socket.on("close", () => console.log("closed")).write('{"id":1,"method":"Browser.getVersion"}\\0')`), 'closed\n');
});

test('another --host needs a token, takes any Host, and opens no local file', async (t) => {
  const args = ['--port', '0', '--host', '127.0.0.2'];
  await assert.rejects(startDaemon(t, args), /--host needs a secret in TABLOOP_TOKEN/);
  const daemon = await startDaemon(t, args, WITH_TOKEN);
  const { endpoint } = daemon;
  assert.equal(await statusOf(endpoint, '/healthz'), 200);
  for (const target of ['/metrics', '/json/version', '/json/list', new URL(endpoint).pathname, '/metrics?token=c2VjcmV0']) {
    assert.equal(await statusOf(endpoint, target, UPGRADE), 401, target);
  }
  assert.equal(await statusOf(endpoint, '/metrics', { authorization: `Bearer ${TOKEN}`, host: 'pool.example' }), 200);
  const { webSocketDebuggerUrl } = JSON.parse((await get(endpoint, `/json/version?token=${TOKEN}`)).body);
  const browser = await puppeteer.connect({ browserWSEndpoint: webSocketDebuggerUrl });
  const page = await browser.newPage();
  const file = path.join(scratchDir(t, { 'a.html': 'private' }), 'a.html');
  await assert.rejects(page.goto(`file://${file}`), /net::ERR_/);
  await page.setContent('<input type=file>');
  await assert.rejects((await page.$('input')).uploadFile(file), /opens no local files/);
  await browser.disconnect();
  assert.match((await daemon.tab('open', file)).stderr, /opens no local files/);
});

test('/healthz and /metrics follow --max-tabs', async (t) => {
  const { endpoint, succeed, tab } = await startDaemon(t, ['--port', '0', '--max-tabs', '1']);
  assert.equal(await statusOf(endpoint, '/healthz'), 200);
  const id = await succeed('open');
  const refused = await tab('open');
  assert.deepEqual([refused.status, refused.stderr], [4, 'tabloop: the daemon has reached its limit of 1 tabs (--max-tabs)\n']);
  assert.equal(await statusOf(endpoint, '/healthz'), 503);
  assert.match((await get(endpoint, '/metrics')).body, /^# TYPE tabloop_tabs gauge\ntabloop_tabs 1$[^]*^tabloop_tabs_refused_total 1$/m);
  await succeed('close', id);
  assert.equal(await statusOf(endpoint, '/healthz'), 200);
});

test('a new tab waits for the client that asked to hold it', async (t) => {
  const origin = await site(t, { 'index.html': '<script>document.title = window.planted</script>' });
  const client = await connect(t, (await startDaemon(t)).socket);
  await client.send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true });
  await client.send('Target.setDiscoverTargets', { discover: true });
  const [[{ sessionId }]] = await Promise.all([once(client, 'Target.attachedToTarget'), client.send('Target.createTarget', { url: origin })]);
  await client.send('Page.addScriptToEvaluateOnNewDocument', { source: 'planted = "leek"' }, sessionId);
  await client.send('Runtime.runIfWaitingForDebugger', {}, sessionId);
  await until(async () => (await client.send('Target.getTargets')).targetInfos[0].title === 'leek');
});

const LAUNCHERS = {
  'Puppeteer': (options) => puppeteer.launch(options),
  'Puppeteer over pipes': (options) => puppeteer.launch({ ...options, pipe: true }),
  'Playwright': async (options) => (await load('playwright-core')).chromium.launch(options),
};

for (const [name, launch] of Object.entries(LAUNCHERS)) {
  test(`${name} launches tabloop, uploads a file, and closes it`, async (t) => {
    const dir = scratchDir(t, { 'a.html': '<title>Local</title><input type=file>', 'crème.txt': 'seeds' });
    const browser = await launch({ executablePath: tabloop });
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(`file://${dir}/a.html`);
    const input = await page.$('input');
    await (input.uploadFile ?? input.setInputFiles).call(input, path.join(dir, 'crème.txt'));
    assert.deepEqual(await input.evaluate(async ({ files: [file] }) => [file.name, file.type, await file.text()]), ['crème.txt', 'text/plain', 'seeds']);
    const family = descendants(process.pid);
    const tab = family.find((each) => each.name === 'tabloop-tab');
    assert.match(fs.readFileSync(`/proc/${tab.pid}/status`, 'utf8'), /^Seccomp:\s+2$/m);
    await browser.close();
    await until(() => !family.some(({ pid }) => isRunning(pid)));
  });
}

test('Playwright emulates a phone, signs in, and gives a context its own proxy', async (t) => {
  const { chromium, devices } = await load('playwright-core');
  const demand = (request, response) => (request.headers.authorization
    ? response.end(atob(request.headers.authorization.split(' ')[1]))
    : response.writeHead(401, { 'www-authenticate': 'Basic realm="shed"' }).end());
  const origin = await site(t, { 'index.html': '<meta name=viewport content="width=device-width"><button onclick="this.id = \'tapped\'">Tap</button>' }, { '/shed': demand });
  const proxy = await site(t, {}, { '/': (request, response) => response.end(`proxied ${request.url}`) });
  const browser = await chromium.launch({ executablePath: tabloop });
  t.after(() => browser.close());
  const phone = await browser.newPage({ ...devices['Pixel 7'], httpCredentials: { username: 'ann', password: 'rake' } });
  await phone.goto(origin);
  await phone.tap('button');
  assert.deepEqual(await phone.evaluate('[innerWidth, devicePixelRatio, document.querySelector("button").id]'), [412, 2.625, 'tapped']);
  assert.equal(await (await phone.goto(`${origin}/shed`)).text(), 'ann:rake');
  const proxied = await browser.newPage({ proxy: { server: proxy } });
  assert.equal(await (await proxied.goto(origin)).text(), `proxied ${origin}/`);
});

test('the documented HAProxy pool spreads clients, and goes on when a daemon dies', async (t) => {
  const daemons = await Promise.all([0, 1].map(() => startDaemon(t, ['--port', '0', '--host', '127.0.0.1'], WITH_TOKEN)));
  const free = await serve('.');
  free.close();
  const front = new URL(free.origin).host;
  const config = path.join(root, 'packaging/haproxy.cfg');
  assert.ok(fs.readFileSync(path.join(root, 'docs/daemon.md'), 'utf8').includes(fs.readFileSync(config, 'utf8')));
  const [POOL_ONE, POOL_TWO] = daemons.map(({ endpoint }) => new URL(endpoint).host);
  const haproxy = spawn('haproxy', ['-db', '-f', config], { stdio: 'ignore', env: { PATH: `${process.env.PATH}:/usr/sbin`, POOL_FRONT: front, POOL_ONE, POOL_TWO } });
  t.after(() => haproxy.kill('SIGKILL'));
  await until(() => statusOf(free.origin, '/healthz').catch(() => false));

  const visit = async () => {
    const browser = await puppeteer.connect({ browserWSEndpoint: `ws://${front}/?token=${TOKEN}` });
    t.after(() => browser.disconnect());
    return (await browser.createBrowserContext()).newPage();
  };
  const pages = [await visit(), await visit(), await visit(), await visit()];
  assert.deepEqual(await Promise.all(daemons.map(async ({ json }) => (await json('list')).tabs.length)), [2, 2]);
  daemons[0].child.kill('SIGKILL');
  await daemons[0].ended;
  const answers = await Promise.all(pages.map((page) => page.evaluate('"alive"').catch(() => 'lost')));
  assert.deepEqual(answers.sort(), ['alive', 'alive', 'lost', 'lost']);
  for (let i = 0; i < 3; i++) assert.equal(await (await visit()).evaluate('6 * 7'), 42);
  assert.equal(await statusOf(free.origin, '/json/version'), 401);
});

test('a logged object has a preview, and a script that comes again runs afresh', async (t) => {
  const browser = await LAUNCHERS.Playwright({ executablePath: tabloop });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const [message] = await Promise.all([page.waitForEvent('console'), page.evaluate(() => console.log({ bed: 1, crop: 'kale', next: null }, [1, [2]]))]);
  assert.equal(message.text(), '{bed: 1, crop: kale, next: null} [1, Array(1)]');
  await page.addInitScript(`window.runs = (window.runs ?? 0) + 1; window.sow = () => 'leek'; // ${'long '.repeat(200)}`);
  for (let i = 0; i < 4; i++) {
    await page.goto(`data:text/html,${i}`);
    assert.deepEqual(await page.evaluate('[runs, sow(), String(sow)]'), [1, 'leek', "() => 'leek'"]);
  }
});

test('the answer to a dialog or a held request is confirmed before the script that waited for it goes on', async (t) => {
  // On one core, a thread that is woken tends to run ahead of the one that woke it.
  const [core] = /(?<=Cpus_allowed_list:\s+)\d+/.exec(fs.readFileSync('/proc/self/status', 'utf8'));
  const client = await connect(t, (await startDaemon(t, [], { prefix: ['taskset', '--cpu-list', core] })).socket);
  const tab = await client.open();
  await tab.load(`${await site(t, { 'index.html': '' })}/`);
  await tab.send('Fetch.enable');
  const order = [];
  const ask = (method, params) => tab.send(method, params).then(() => order.push(method));
  client.on('Page.javascriptDialogOpening', () => ask('Page.handleJavaScriptDialog', { accept: true }));
  client.on('Fetch.requestPaused', ({ requestId }) => ask('Fetch.fulfillRequest', { requestId, responseCode: 200 }));
  await tab.send('Page.enable');
  for (const [expression, answer] of [
    ['confirm()', 'Page.handleJavaScriptDialog'],
    ['{ const request = new XMLHttpRequest(); request.open("GET", "/", false); request.send(); }', 'Fetch.fulfillRequest'],
  ]) {
    for (let round = 0; round < 100; round++) {
      await ask('Runtime.evaluate', { expression });
      assert.deepEqual(order.splice(0), [answer, 'Runtime.evaluate']);
    }
  }
});
