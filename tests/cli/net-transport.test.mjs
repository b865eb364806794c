// HTTP itself: TLS, HTTP/2, proxies, compression, authentication, threads, limits, and servers that misbehave.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { isSanitized, site } from '../support/daemon.mjs';
import { run, scratchDir, tabloop } from '../support/lib.mjs';
import { HTML, assertUnloadable, certificate, inPage, listen, rawServer } from '../support/network.mjs';

const bodyText = () => document.body.textContent;
const HEAD = 'HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n';
const withProxy = (port) => ({ env: { ...process.env, no_proxy: '', NO_PROXY: '', http_proxy: `http://127.0.0.1:${port}`, https_proxy: `http://127.0.0.1:${port}` } });

test('a certificate is trusted only through --ca-file, and only for its own name', async (t) => {
  const [own, other] = [certificate(t), certificate(t, 'DNS:other.test')];
  const serveWith = async (keys) => `https://127.0.0.1:${await listen(t, https.createServer(keys, (_, response) => response.end('secret')))}/`;
  const url = await serveWith(own);
  await assertUnloadable(url, /bad certificate: self.signed/);
  await assertUnloadable(url, /bad certificate/, { args: ['--ca-file', other.file] });
  await assertUnloadable(await serveWith(other), /bad certificate: .*name/, { args: ['--ca-file', other.file] });
  assert.equal(await inPage(url, bodyText, { args: ['--ca-file', own.file] }), 'secret');
});

test('HTTP/2 carries many requests at once on one connection', async (t) => {
  const keys = certificate(t);
  const held = [];
  const server = http2.createSecureServer(keys, (request, response) => {
    if (request.url === '/') return response.writeHead(200, HTML).end();
    return held.push(response) === 30 && held.forEach((each) => each.end(request.httpVersion));
  });
  let connections = 0;
  server.on('session', () => connections++);
  const fetchAll = () => Promise.all(Array.from({ length: 30 }, async (_, i) => (await fetch(`/${i}`)).text()));
  const versions = await inPage(`https://127.0.0.1:${await listen(t, server)}/`, fetchAll, { args: ['--ca-file', keys.file] });
  assert.deepEqual([new Set(versions), connections], [new Set(['2.0']), 1]);
});

test('HTTP/1.1 opens at most six connections to a server, and keeps them', async (t) => {
  const server = http.createServer((_, response) => response.writeHead(200, HTML).end('.'));
  let connections = 0;
  server.on('connection', () => connections++);
  const fetchAll = async () => (await Promise.all(Array.from({ length: 200 }, async (_, i) => (await fetch(`/${i}`)).text()))).join('').length;
  assert.equal(await inPage(`http://127.0.0.1:${await listen(t, server)}/`, fetchAll), 200);
  assert.ok(connections <= 6, `${connections} connections`);
});

test('the environment\'s proxy carries http, tunnels https, and is skipped for loopback', async (t) => {
  const keys = certificate(t, 'DNS:shop.test');
  const securePort = await listen(t, https.createServer(keys, (_, response) => response.end('tunnelled')));
  const proxy = http.createServer((request, response) => response.end(`proxied ${request.url}`));
  proxy.on('connect', (request, socket) => {
    if (request.url !== 'shop.test:443') return socket.end('HTTP/1.1 403 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    return socket.pipe(net.connect(securePort, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const options = withProxy(await listen(t, proxy));
  assert.equal(await inPage('http://shop.test/a?b', bodyText, options), 'proxied http://shop.test/a?b');
  assert.equal(await inPage('https://shop.test/', bodyText, { ...options, args: ['--ca-file', keys.file] }), 'tunnelled');
  assert.equal(await inPage(await site(t, { 'index.html': 'direct' }), bodyText, options), 'direct');
  await assertUnloadable('https://barred.test/', /proxy refused .* 403/, options);
});

test('gzip, deflate and brotli are undone, and a broken one is named', async (t) => {
  const packers = { gzip: zlib.gzipSync, deflate: zlib.deflateSync, br: zlib.brotliCompressSync };
  const routes = Object.fromEntries(Object.entries(packers).map(([name, pack]) =>
    [`/${name}`, (_, response) => response.writeHead(200, { 'content-encoding': name }).end(pack(name.repeat(3)))]));
  routes['/broken'] = (_, response) => response.writeHead(200, { ...HTML, 'content-encoding': 'gzip' }).end('this is not gzip');
  const origin = await site(t, { 'index.html': '' }, routes);
  const texts = await inPage(origin, () => Promise.all(['gzip', 'deflate', 'br'].map(async (name) => (await fetch(name)).text())));
  assert.deepEqual(texts, ['gzipgzipgzip', 'deflatedeflatedeflate', 'brbrbr']);
  await assertUnloadable(`${origin}/broken`, /could not be decompressed/);
});

test('a URL\'s credentials answer a Basic or Digest challenge, for the page and what it loads', async (t) => {
  const md5 = (...parts) => createHash('md5').update(parts.join(':')).digest('hex');
  const schemes = {
    'Basic realm="shed"': ({ headers }) => headers.authorization === `Basic ${btoa('ann:p@ss')}`,
    'Digest realm="shed", nonce="n"': ({ headers, url }) => headers.authorization?.includes(md5(md5('ann:shed:p@ss'), 'n', md5('GET', url))),
  };
  for (const [challenge, isValid] of Object.entries(schemes)) {
    const port = await listen(t, http.createServer((request, response) => (isValid(request)
      ? response.writeHead(200, HTML).end('in')
      : response.writeHead(401, { ...HTML, 'www-authenticate': challenge }).end('out'))));
    const both = async () => document.body.textContent + await (await fetch(`${location.origin}/more`)).text();
    assert.equal(await inPage(`http://ann:p%40ss@127.0.0.1:${port}/`, both), 'inin');
    await assertUnloadable(`http://ann:wrong@127.0.0.1:${port}/`, /status 401/);
  }
});

test('each way that a server can fail gets its own line', async (t) => {
  const failures = [
    [(socket) => socket.resetAndDestroy(), /connection was reset/],
    [(socket) => socket.end(), /closed the connection without an answer/],
    [(socket) => socket.end('220 hello\r\n'), /not HTTP/],
    [(socket) => socket.end(`${HEAD}content-le`), /headers were cut short/],
    [(socket) => socket.end(`${HEAD}content-length: 100\r\n\r\nshort`), /body was cut short/],
    [(socket) => socket.end(`${HEAD}transfer-encoding: chunked\r\n\r\n5\r\nshort\r\n`), /body was cut short/],
    [(socket) => socket.end(HEAD + `x-long: ${'x'.repeat(1000)}\r\n`.repeat(300)), /headers pass the limit/],
    [(socket) => socket.end('HTTP/1.1 302 Found\r\nlocation: http://[\r\n\r\n'), /invalid URL/],
  ];
  for (const [answer, cause] of failures) await assertUnloadable(await rawServer(t, answer), cause);
  await assertUnloadable((await rawServer(t, (socket) => socket.end(HEAD))).replace('http', 'https'), /TLS handshake failed/);
});

test('a stalled server runs into --timeout, and a trickling one gets there', async (t) => {
  for (const start of ['', `${HEAD}content-length: 9\r\n\r\n<p>`]) {
    await assertUnloadable(await rawServer(t, (socket) => socket.write(start)), /timed out|timeout/, { args: ['--timeout', '0.5'], status: 124 });
  }
  const trickle = async (socket) => {
    socket.setNoDelay().write('HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 200 OK\r\ncontent-type: text/html;charset=utf-8');
    for (const byte of Buffer.from('\r\n\r\n<p>é😀')) await sleep(2, socket.write(Uint8Array.of(byte)));
    socket.end();
  };
  assert.equal(await inPage(await rawServer(t, trickle), bodyText), 'é😀');
  assert.equal(await inPage(await rawServer(t, (socket) => socket.end(`${HEAD}content-length: 2\r\n\r\nhi there`)), bodyText), 'hi');
});

test('twenty redirects are followed, and no more', async (t) => {
  const origin = await site(t, {}, {
    '/hop': (request, response) => {
      const left = Number(request.url.split('?')[1]);
      response.writeHead(left ? 302 : 200, { ...HTML, location: `/hop?${left - 1}` }).end();
    },
  });
  assert.equal(await inPage(`${origin}/hop?20#kept`, () => location.search + location.hash), '?0#kept');
  await assertUnloadable(`${origin}/hop?21`, /too many redirects \(the limit is 20\)/);
});

test('a body at the limit fits in a tab', { skip: isSanitized }, async (t) => {
  const body = Buffer.alloc(256 << 20, 'a');
  const origin = await site(t, { 'index.html': '' }, { '/big': (_, response) => response.end(body) });
  const byXhr = () => new Promise((resolve) => {
    const xhr = Object.assign(new XMLHttpRequest(), { onload: () => resolve(xhr.responseText.length) });
    xhr.open('GET', '/big');
    xhr.send();
  });
  assert.equal(await inPage(origin, async () => (await (await fetch('/big')).text()).length), body.length);
  assert.equal(await inPage(origin, byXhr), body.length);
});

test('a body past the limit is refused, whether it is announced or unpacked', async (t) => {
  const bomb = zlib.gzipSync(Buffer.alloc((256 << 20) + 1), { level: 1 });
  const origin = await site(t, { 'index.html': '' }, {
    '/announced': (_, response) => response.writeHead(200, { ...HTML, 'content-length': (256 << 20) + 1 }).write('.'),
    '/packed': (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb),
  });
  await assertUnloadable(`${origin}/announced`, /limit of 256 MiB/, { status: 4 });
  const { stdout, stderr } = await run(tabloop, ['run', '--eval', 'fetch("/packed").then((r) => r.blob()).catch((e) => e.name)', origin], { timeout: 60_000 });
  assert.equal(stdout, 'TypeError\n');
  assert.match(stderr, /packed: .*limit of 256 MiB/);
});

test('the trace has each request, and with per-request a thread for each', async (t) => {
  const origin = await site(t, { 'index.html': '<script src=a.js></script><script>fetch("missing")</script>', 'a.js': '' });
  const file = path.join(scratchDir(t), 'trace.json');
  const record = async (threads) => {
    await run(tabloop, ['run', '--trace', file, '--http-threads', threads, origin]);
    return fs.readFileSync(file, 'utf8');
  };
  const threadsIn = (trace) => new Set(trace.match(/"http-\d+"/g)).size;
  const pooled = await record('1');
  for (const url of ['/', '/a.js', '/missing']) assert.ok(pooled.includes(`"${origin}${url}"`), url);
  assert.deepEqual([threadsIn(pooled), threadsIn(await record('per-request'))], [1, 3]);
});

test('--network makes responses share a link of the stated latency and rate', async (t) => {
  const origin = await site(t, { 'index.html': '', 'big.txt': 'x'.repeat(200_000), 'small.txt': 'x'.repeat(2000) });
  const time = () => Promise.all(['big.txt', 'small.txt'].map(async (name) => {
    const start = performance.now();
    await (await fetch(name)).text();
    return performance.now() - start;
  }));
  const [big, small] = await inPage(origin, time, { args: ['--network', 'slow-4g', '--virtual-time'] });
  assert.ok(big >= 1150 && small >= 160 && small < big, `${big} and ${small} ms`);
});

test('a request reaches the server once, however many schedules run', async (t) => {
  const hits = [];
  const answer = (request, response) => response.end(String(hits.push(request.url) && request.url));
  const page = '<script>for (const name of ["a", "b"]) fetch(name, { method: "POST" }).then((r) => console.log(r.url.at(-1)))</script>' +
    '<script>const xhr = new XMLHttpRequest(); xhr.open("POST", "c"); xhr.send(); xhr.abort()</script>';
  const origin = await site(t, { 'index.html': page }, { '/a': answer, '/b': answer, '/c': answer });
  const { outcomes } = JSON.parse((await run(tabloop, ['races', '--json', origin], { timeout: 60_000 })).stdout);
  assert.deepEqual([outcomes.map(({ lines }) => lines.join('')).sort(), hits.sort()], [['ab', 'ba'], ['/a', '/b', '/c']]);
});

test('wrong network options are usage errors that name the cause', async (t) => {
  const cwd = scratchDir(t, { 'a.html': '', 'empty.json': '{}', 'cookie.json': '{"cookies":[{"name":"a"}]}' });
  const cases = [
    [['--header', 'no colon'], /--header takes 'Name: value'/],
    [['--header', 'A: 1\r\nB: 2'], /on one line/],
    [['--ca-file', 'missing.pem'], /cannot read missing.pem: No such file/],
    [['--ca-file', 'a.html'], /no PEM certificate/],
    [['--storage-state', 'a.html'], /not JSON/],
    [['--storage-state', 'empty.json'], /no "cookies" or "origins"/],
    [['--storage-state', 'cookie.json'], /cookie lacks/],
  ];
  for (const [args, cause] of cases) await assertUnloadable('a.html', cause, { args, status: 2, cwd });
});
