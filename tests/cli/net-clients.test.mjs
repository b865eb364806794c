// Puppeteer's and Playwright's network calls, beyond the flows in tests/cases/clients.
import assert from 'node:assert/strict';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { test } from 'node:test';
import { site, startDaemon } from '../support/daemon.mjs';
import { load } from '../support/lib.mjs';
import { HTML, certificate, listen } from '../support/network.mjs';

async function puppeteer(t) {
  const { endpoint } = await startDaemon(t, ['--port', '0']);
  return (await load('puppeteer-core')).connect({ browserWSEndpoint: endpoint });
}

async function playwright(t) {
  const { endpoint } = await startDaemon(t, ['--port', '0']);
  return (await load('playwright-core')).chromium.connectOverCDP(endpoint);
}

test('Puppeteer signs in to a proxy that tunnels, and then to the server', async (t) => {
  const login = `Basic ${btoa('ann:pw')}`;
  const port = await listen(t, https.createServer(certificate(t), ({ headers }, response) => (headers.authorization === login
    ? response.writeHead(200, HTML).end('<title>In</title>')
    : response.writeHead(401, { 'www-authenticate': 'Basic realm="shed"' }).end())));
  const proxy = http.createServer().on('connect', ({ headers }, socket) => {
    if (headers['proxy-authorization'] !== login) return socket.end('HTTP/1.1 407 Who\r\nproxy-authenticate: Basic realm="gate"\r\nconnection: close\r\ncontent-length: 0\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    return socket.pipe(net.connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const context = await (await puppeteer(t)).createBrowserContext({ proxyServer: `127.0.0.1:${await listen(t, proxy)}` });
  const page = await context.newPage();
  await page.authenticate({ username: 'ann', password: 'pw' });
  await assert.rejects(page.goto('https://shop.test/'), /net::ERR_CERT_AUTHORITY_INVALID/);
  await (await page.createCDPSession()).send('Security.setIgnoreCertificateErrors', { ignore: true });
  assert.equal((await page.goto('https://shop.test/')).status(), 200);
});

test('Puppeteer reads bodies, post data and cache hits, and intercepts each redirect', async (t) => {
  const bytes = Buffer.from([0, 255, 128, 10]);
  const origin = await site(t, { 'index.html': '<img src="data:,">' }, {
    '/bytes': (_, response) => response.writeHead(200, { 'cache-control': 'max-age=600' }).end(bytes),
  });
  const page = await (await puppeteer(t)).newPage();
  await page.goto(origin);
  const fetched = async (url, init) => (await Promise.all([
    page.waitForResponse((response) => response.status() === 200),
    page.evaluate((...args) => fetch(...args).then((response) => response.text()), url, init),
  ]))[0];
  for (const isCached of [false, true]) {
    const response = await fetched('/bytes');
    assert.deepEqual([response.fromCache(), await response.buffer()], [isCached, bytes]);
  }
  assert.equal(await (await fetched('/echo', { method: 'POST', body: 'é' })).request().fetchPostData(), 'é');

  const held = [];
  await page.setRequestInterception(true);
  page.on('request', (request) => request.continue(held.push(request.url()) === 2 ? { url: `${origin}/echo` } : {}));
  assert.equal((await (await fetched('/?redirect=/elsewhere')).json()).method, 'GET');
  assert.deepEqual(held, [`${origin}/?redirect=/elsewhere`, `${origin}/elsewhere`]);
});

test('Playwright saves and restores a storage state, mocks another origin, and goes offline', async (t) => {
  const origin = await site(t, { 'index.html': '' });
  const browser = await playwright(t);
  const first = await browser.newPage();
  await first.goto(origin);
  await first.evaluate(() => { document.cookie = 'id=7; max-age=600'; localStorage.who = 'Zoë'; });
  const page = await browser.newPage({ storageState: await first.context().storageState() });
  await page.goto(origin);
  assert.deepEqual(await page.evaluate(() => [document.cookie, localStorage.who]), ['id=7', 'Zoë']);

  const other = await site(t);
  await page.route(`${other}/**`, (route) => route.fulfill({ json: route.request().postDataJSON() }));
  const put = (url) => fetch(url, { method: 'PUT', body: '[1]', headers: { 'content-type': 'application/json' } }).then((response) => response.json());
  assert.deepEqual(await page.evaluate(put, `${other}/api`), [1]);
  await page.context().setOffline(true);
  assert.equal(await page.evaluate(() => navigator.onLine), false);
  await assert.rejects(page.reload(), /net::ERR_INTERNET_DISCONNECTED/);
});
