// What outlasts one request: the HTTP cache, state that tabs share, WebSockets and event streams.
import assert from 'node:assert/strict';
import http from 'node:http';
import https from 'node:https';
import { test } from 'node:test';
import { WebSocketServer } from 'ws';
import { connect, site, startDaemon, until } from '../support/daemon.mjs';
import { HTML, certificate, inPage, listen } from '../support/network.mjs';

/** Answers with the headers that the query lists, and a body that counts the URL's full answers. */
async function countingSite(t) {
  const counts = {};
  const answer = (request, response) => {
    const headers = Object.fromEntries(new URL(request.url, 'http://base.test').searchParams);
    if (headers.etag && request.headers['if-none-match'] === headers.etag) return response.writeHead(304, { 'x-checked': 'yes' }).end();
    counts[request.url] = (counts[request.url] ?? 0) + 1;
    return response.writeHead(200, headers).end(String(counts[request.url]));
  };
  return site(t, { 'index.html': '' }, { '/count': answer });
}

const inTurn = async (steps) => {
  let text = '';
  for (const [query, init] of steps) {
    const response = await fetch(`/count?${query}`, init);
    text += `${await response.text()}${response.headers.has('x-checked') ? '*' : ''} `;
  }
  return text.trim();
};

test('the cache reuses what is fresh, checks what is stale, and keeps nothing else', async (t) => {
  const origin = await countingSite(t);
  const longAgo = new Date(2020, 0).toUTCString();
  const fresh = 'cache-control=max-age=600';
  const cases = [
    [fresh, '1 1'], [`expires=${new Date(Date.now() + 1e6).toUTCString()}`, '1 1'], [`last-modified=${longAgo}`, '1 1'],
    ['none=1', '1 2'], ['cache-control=no-store,max-age=600', '1 2'], [`${fresh}&age=700`, '1 2'], [`${fresh}&vary=*`, '1 2'],
    [`expires=0&last-modified=${longAgo}`, '1 2'], ['cache-control=no-cache&etag="v1"', '1 1*'],
  ];
  const steps = cases.flatMap(([query]) => [[query], [query]]);
  assert.equal(await inPage(origin, inTurn, { values: [steps] }), cases.map(([, expected]) => expected).join(' '));
});

test('the cache heeds Vary, the request\'s mode, and a POST to the same URL', async (t) => {
  const origin = await countingSite(t);
  const query = 'cache-control=max-age=600&vary=x-kind';
  const inits = [{}, {}, { cache: 'no-store' }, {}, { cache: 'reload' }, {}, { method: 'POST' }, {}, { headers: { 'x-kind': 'b' } }];
  assert.equal(await inPage(origin, inTurn, { values: [inits.map((init) => [query, init])] }), '1 1 2 1 3 3 4 5 6');
});

test('tabs of one context share the cache, cookies and localStorage, and another context none', async (t) => {
  const origin = await countingSite(t);
  const client = await connect(t, (await startDaemon(t)).socket);
  const { browserContextId } = await client.send('Target.createBrowserContext');
  const tabs = [await client.open(), await client.open(), await client.open({ browserContextId })];
  for (const tab of tabs) await tab.load(`${origin}/`);
  await tabs[1].evaluate('heard = []; onstorage = ({ key, oldValue, newValue }) => heard.push(`${key} ${oldValue} ${newValue}`)');
  await tabs[0].evaluate('document.cookie = "a=1"; localStorage.b = 1; localStorage.b = 2');
  await until(() => tabs[1].evaluate('heard.length === 2'));
  const look = `(async () => [await (${inTurn})([['cache-control=max-age=600']]), document.cookie, localStorage.b ?? ''].join())()`;
  const seen = [];
  for (const tab of tabs) seen.push(await tab.evaluate(look));
  assert.deepEqual(seen, ['1,a=1,2', '1,a=1,2', '2,,']);
  assert.deepEqual(await tabs[1].evaluate('heard'), ['b null 1', 'b 1 2']);
  await tabs[0].send('Storage.clearDataForOrigin', { origin, storageTypes: 'all' });
  await tabs[0].send('Network.clearBrowserCache');
  assert.equal(await tabs[1].evaluate(look), '3,,');
});

test('a site cannot read what the cache holds for another', async (t) => {
  const origin = await countingSite(t);
  const tab = await (await connect(t, (await startDaemon(t)).socket)).open();
  const counts = [];
  for (const page of [origin, origin.replace('127.0.0.1', 'localhost'), origin]) {
    await tab.load(`${page}/`);
    counts.push(await tab.evaluate(`fetch('${origin}/count?cache-control=max-age=600&access-control-allow-origin=*').then((r) => r.text())`));
  }
  assert.deepEqual(counts, ['1', '2', '1']);
});

test('tabs that write one item and one cookie at once end up agreeing', async (t) => {
  const origin = await site(t, { 'index.html': '' });
  const client = await connect(t, (await startDaemon(t)).socket);
  const tabs = [await client.open(), await client.open()];
  for (const tab of tabs) await tab.load(`${origin}/`);
  await Promise.all(tabs.map((tab, i) => tab.evaluate(`for (let n = 0; n < 500; n++) document.cookie = 'a=' + (localStorage.a = '${i}-' + n)`)));
  tabs.push(await client.open());
  await tabs[2].load(`${origin}/`);
  const views = await Promise.all(tabs.map((tab) => tab.evaluate('`${localStorage.a} ${document.cookie}`')));
  assert.match(views[0], /^\d-499 a=\d-499$/);
  assert.equal(new Set(views).size, 1, String(views));
});

test('a client can answer a synchronous request, block URLs, and take a tab offline', async (t) => {
  const origin = await site(t, { 'index.html': '', 'ad.js': '' });
  const client = await connect(t, (await startDaemon(t)).socket);
  const tab = await client.open();
  await tab.load(`${origin}/`);
  client.on('Fetch.requestPaused', ({ requestId }) => tab.send('Fetch.fulfillRequest', { requestId, responseCode: 200, body: btoa('made up') }));
  await tab.send('Fetch.enable', { patterns: [{ resourceType: 'XHR' }] });
  assert.equal(await tab.evaluate('x = new XMLHttpRequest(); x.open("GET", "/no", false); x.send(); x.responseText'), 'made up');
  const statuses = 'Promise.all(["/", "/ad.js"].map((url) => fetch(url).then((r) => r.status, () => 0)))';
  await tab.send('Network.setBlockedURLs', { urls: ['*/ad.*'] });
  assert.deepEqual(await tab.evaluate(statuses), [200, 0]);
  await tab.send('Network.emulateNetworkConditions', { offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1 });
  assert.deepEqual(await tab.evaluate(statuses), [0, 0]);
});

const converse = (path) => new Promise((resolve) => {
  const socket = Object.assign(new WebSocket(path, ['old', 'chat']), { binaryType: 'arraybuffer' });
  const heard = [];
  socket.onerror = () => heard.push('error');
  socket.onopen = () => [socket.protocol, new Uint8Array(3 << 20)].forEach((message) => socket.send(message));
  socket.onmessage = ({ data }) => heard.push(data.byteLength ?? data) === 3 && socket.close(4000, 'done');
  socket.onclose = ({ code, reason, wasClean }) => resolve([...heard, code, reason, wasClean]);
});

test('a WebSocket carries text and bytes, with cookies, plainly and over TLS', async (t) => {
  const keys = certificate(t);
  const page = (_, response) => response.writeHead(200, { ...HTML, 'set-cookie': 'id=7' }).end();
  for (const [scheme, server] of [['http', http.createServer(page)], ['https', https.createServer(keys, page)]]) {
    new WebSocketServer({ server, handleProtocols: () => 'chat' }).on('connection', (socket, { url, headers }) => {
      if (url === '/dropped') return socket.terminate();
      if (url === '/closed') return socket.close(1001, 'bye');
      socket.send(`${headers.cookie} é`);
      return socket.on('message', (data, binary) => socket.send(data, { binary }));
    });
    const all = `(paths) => Promise.all(paths.map(${converse}))`;
    const options = { values: [['/echo?a', '/closed', '/dropped']], args: ['--ca-file', keys.file] };
    assert.deepEqual(await inPage(`${scheme}://127.0.0.1:${await listen(t, server)}/`, all, options),
      [['id=7 é', 'chat', 3 << 20, 4000, 'done', true], [1001, 'bye', true], [1006, '', false]]);
  }
  assert.deepEqual(await inPage(await site(t, { 'index.html': '' }), converse, { values: ['/'] }), ['error', 1006, '', false]);
});

test('an event stream is parsed as it comes, and resumes from its last id', async (t) => {
  const origin = await site(t, { 'index.html': '' }, {
    '/events': ({ headers }, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      if (headers['last-event-id']) response.write(`event: last\ndata: after ${headers['last-event-id']}\n\n`);
      else response.end(': hello\r\nretry: 1\r\nid: 7\r\ndata: one\r\ndata:two\r\n\r\ndata: unfinished');
    },
  });
  const listenToIt = () => new Promise((resolve) => {
    const source = new EventSource('/events');
    const heard = [];
    source.onopen = source.onerror = source.onmessage = ({ type, data }) => heard.push(data ?? type);
    source.addEventListener('last', ({ data, lastEventId }) => resolve([...heard, data, lastEventId, source.close() ?? source.readyState]));
  });
  assert.deepEqual(await inPage(origin, listenToIt), ['open', 'one\ntwo', 'error', 'open', 'after 7', '7', 2]);
});

test('a body can be read while it arrives, and cancelling it closes the connection', async (t) => {
  let isClosed = false;
  const origin = await site(t, { 'index.html': '' }, {
    '/endless': (_, response) => response.on('close', () => { isClosed = true; }).write('first'),
    '/closed': async (_, response) => response.end(String(await until(() => isClosed))),
  });
  const readOnce = async () => {
    const reader = (await fetch('/endless')).body.getReader();
    const { value } = await reader.read();
    await reader.cancel();
    return [new TextDecoder().decode(value), await (await fetch('/closed')).text()];
  };
  assert.deepEqual(await inPage(origin, readOnce), ['first', 'true']);
});

test('a beacon outlives its page, and a worker fetches too', async (t) => {
  let beacon;
  const origin = await site(t, {
    'index.html': '<script>onpagehide = () => navigator.sendBeacon("/beacon", "bye"); onload = () => location = "next.html"</script>',
    'next.html': '',
    'worker.js': 'fetch("/heard").then((r) => r.blob()).then(postMessage)',
  }, {
    '/beacon': async (request, response) => response.end(beacon = String(await request.toArray())),
    '/heard': async (_, response) => response.end(await until(() => beacon)),
  });
  assert.equal(await inPage(origin, () => new Promise((resolve) => { new Worker('worker.js').onmessage = ({ data }) => resolve(data.text()); })), 'bye');
});

test('a frame or worker can go at any moment of its requests, and takes them along', async (t) => {
  let open = 0;
  const hang = (_, response) => {
    open++;
    response.on('close', () => open--).writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
  };
  const busy = `(${(leave) => {
    const when = (name) => () => self.name === name && leave();
    const xhr = Object.assign(new XMLHttpRequest(), { timeout: 1e5, onprogress: when('xhr') });
    xhr.open('GET', '/hang');
    xhr.send();
    new EventSource('/hang').onmessage = when('source');
    new WebSocket('/none').onerror = when('socket');
    fetch('/hang', { signal: new AbortController().signal }).then((r) => r.clone().body.getReader().read()).then(when('body'));
    fetch('/', { method: 'POST', body: new ReadableStream(), duplex: 'half' });
    Object.assign(new FileReader(), { onloadstart: when('reader') }).readAsText(new Blob([URL.createObjectURL(new Blob([]))]));
    when('now')();
  }})`;
  const origin = await site(t, { 'index.html': '', 'frame.html': `<script>${busy}(parent.leave)</script>`, 'worker.js': `${busy}(() => postMessage(0))` },
    { '/hang': hang, '/open': async (_, response) => response.end(String(await until(() => open === 0))) });
  const churn = async () => {
    for (const name of ['now', 'xhr', 'source', 'socket', 'body', 'reader']) {
      await new Promise((resolve) => {
        const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { name, src: 'frame.html' }));
        window.leave = () => resolve(frame.remove());
      });
      await new Promise((resolve) => { new Worker('worker.js', { name }).onmessage = ({ target }) => resolve(target.terminate()); });
    }
    return (await fetch('/open')).text();
  };
  assert.equal(await inPage(origin, churn), 'true');
});
