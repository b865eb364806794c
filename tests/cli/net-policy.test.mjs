// What a page may load and send: CORS, cookies, referrers, --header, local files, and how text is decoded.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { site } from '../support/daemon.mjs';
import { scratchDir } from '../support/lib.mjs';
import { HTML, assertUnloadable, inPage, listen } from '../support/network.mjs';

/** Answers with the request's headers, and with the response headers that its query lists. */
function mirror(log = []) {
  return (request, response) => {
    const query = new URL(request.url, 'http://base.test').searchParams;
    log.push(`${request.method} ${request.headers['access-control-request-headers'] ?? ''}`.trim());
    for (const [name, value] of query) response.appendHeader(name, value === 'echo' ? request.headers.origin ?? '' : value);
    response.writeHead(query.has('location') ? 302 : 200, HTML).end(JSON.stringify(request.headers));
  };
}
const mirrorOrigin = async (t, log) => `http://127.0.0.1:${await listen(t, http.createServer(mirror(log)))}`;
const attempt = (urls, init) => Promise.all(urls.map((url) => fetch(url, init).then((r) => r.type + r.status, (error) => error.name)));
const ALLOW = 'access-control-allow-origin';

test('another origin\'s response is read only if it says so', async (t) => {
  const [own, other] = [await mirrorOrigin(t), await mirrorOrigin(t)];
  const urls = ['', `${ALLOW}=http://else.test`, `${ALLOW}=*`, `${ALLOW}=echo`, `${ALLOW}=echo&access-control-allow-credentials=true`]
    .map((query) => `${other}/?${query}`);
  const outcomes = (init) => inPage(own, attempt, { values: [urls, init] });
  assert.deepEqual(await outcomes({}), ['TypeError', 'TypeError', 'cors200', 'cors200', 'cors200']);
  assert.deepEqual(await outcomes({ credentials: 'include' }), ['TypeError', 'TypeError', 'TypeError', 'TypeError', 'cors200']);
  assert.deepEqual(new Set(await outcomes({ mode: 'no-cors' })), new Set(['opaque0']));
  assert.deepEqual(new Set(await outcomes({ mode: 'same-origin' })), new Set(['TypeError']));
  assert.deepEqual(await inPage(own, attempt, { values: [[`/?location=${other}`]] }), ['TypeError']);
});

test('script sees only the headers that another origin exposes, and never Set-Cookie', async (t) => {
  const [own, other] = [await mirrorOrigin(t), await mirrorOrigin(t)];
  const query = `?${ALLOW}=*&x-a=1&x-b=2&set-cookie=c&access-control-expose-headers=X-A,set-cookie`;
  const names = (urls) => Promise.all(urls.map(async (url) => [...(await fetch(url)).headers.keys()].filter((name) => /^x-|cookie/.test(name))));
  assert.deepEqual(await inPage(own, names, { values: [[other + query, own + query]] }), [['x-a'], ['x-a', 'x-b']]);
});

test('an unusual request is sent only after a preflight allows it, which is remembered', async (t) => {
  const log = [];
  const [own, other] = [await mirrorOrigin(t), await mirrorOrigin(t, log)];
  const allows = `${other}/?${ALLOW}=*&access-control-max-age=600&access-control-allow-methods=PUT`;
  const inTurn = async (urls) => {
    const outcomes = [];
    for (const url of urls) outcomes.push(await fetch(url, { method: 'PUT', headers: { 'X-B': '1', 'x-a': '2' } }).then((r) => r.status, () => 0));
    return outcomes;
  };
  const allowsAll = `${allows}&access-control-allow-headers=x-a,X-B`;
  assert.deepEqual(await inPage(own, inTurn, { values: [[allows, allowsAll, allowsAll]] }), [0, 200, 200]);
  assert.deepEqual(log, ['OPTIONS x-a,x-b', 'OPTIONS x-a,x-b', 'PUT', 'PUT']);
});

test('--header, Authorization and the full referrer stay with their origin, also through a redirect', async (t) => {
  const [own, other] = [await mirrorOrigin(t), await mirrorOrigin(t)];
  const open = `${other}/?${ALLOW}=*`;
  const sent = (urls) => Promise.all(urls.map(async (url, i) => {
    const headers = await (await fetch(url, { headers: i < 2 ? { authorization: 'mine' } : {} })).json();
    return [headers['x-key'], headers.authorization, headers.referer];
  }));
  const values = [['/', `/?location=${encodeURIComponent(open)}`, open]];
  assert.deepEqual(await inPage(`${own}/page?q=1#top`, sent, { values, args: ['--header', 'X-Key: k'] }),
    [['k', 'mine', `${own}/page?q=1`], [null, null, `${own}/`], [null, null, `${own}/`]]);
});

test('cookies keep to their domain, path and site, and HttpOnly ones away from script', async (t) => {
  const proxy = await listen(t, http.createServer(mirror()));
  const env = { ...process.env, no_proxy: '', NO_PROXY: '', http_proxy: `http://127.0.0.1:${proxy}` };
  const cookies = ['host=1', 'wide=1; Domain=shop.co.uk', 'suffix=1; Domain=co.uk', 'deep=1; Path=/deep', 'secure=1; Secure', 'hidden=1; HttpOnly'];
  const target = `http://www.shop.co.uk/?${new URLSearchParams(cookies.map((line) => ['set-cookie', line]))}`;
  const look = async () => {
    const sentTo = async (url, credentials = 'include') => (await (await fetch(
      `${url}?access-control-allow-origin=echo&access-control-allow-credentials=true`, { credentials })).json()).cookie ?? '';
    document.cookie = 'hidden=2';
    await fetch('http://other.co.uk/?set-cookie=third%3D1', { mode: 'no-cors', credentials: 'include' });
    return [document.cookie, await sentTo('/deep/er'), await sentTo('/deeper'), await sentTo('/', 'omit'),
      await sentTo('http://api.shop.co.uk/'), await sentTo('http://other.co.uk/')];
  };
  assert.deepEqual(await inPage(target, look, { env }),
    ['host=1; wide=1', 'deep=1; host=1; wide=1; hidden=1', 'host=1; wide=1; hidden=1', '', 'wide=1', '']);
});

test('from another site, a link carries Lax cookies, and a fetch only those of SameSite=None', async (t) => {
  const own = await mirrorOrigin(t);
  const other = own.replace('127.0.0.1', 'localhost');
  const cookies = ['Strict', 'Lax', 'None'].map((sameSite) => ({ name: sameSite, value: '1', domain: 'localhost', path: '/', secure: true, sameSite }));
  const args = ['--storage-state', path.join(scratchDir(t, { 'state.json': JSON.stringify({ cookies }) }), 'state.json')];
  const received = () => JSON.parse(document.body.textContent).cookie;
  const fetched = async (url) => (await (await fetch(url, { credentials: 'include' })).json()).cookie;
  const linking = await site(t, { 'index.html': `<script>location = '${other}'</script>` });
  assert.equal(await inPage(other, received, { args }), 'Strict=1; Lax=1; None=1');
  assert.equal(await inPage(linking, received, { args }), 'Lax=1; None=1');
  assert.equal(await inPage(own, fetched, { args, values: [`${other}/?${ALLOW}=echo&access-control-allow-credentials=true`] }), 'None=1');
});

test('--storage-state gives cookies and localStorage, however the file was saved', async (t) => {
  const origin = await mirrorOrigin(t);
  const state = JSON.stringify({
    cookies: [{ name: 'id', value: '7', domain: '127.0.0.1', path: '/', expires: -1 }, { name: 'old', value: '1', domain: '127.0.0.1', expires: 1 }],
    origins: [{ origin, localStorage: [{ name: 'who', value: 'Zoë' }] }],
  }, null, 2).replaceAll('\n', '\r\n');
  for (const saved of [state, `\ufeff${state}`, Buffer.from(`\ufeff${state}`, 'utf16le')]) {
    const args = ['--storage-state', path.join(scratchDir(t, { 'my state.json': saved }), 'my state.json')];
    assert.deepEqual(await inPage(origin, () => [document.cookie, localStorage.who], { args }), ['id=7', 'Zoë']);
  }
});

test('a script that fails its integrity, or is of a type that the server rules out, does not run', async (t) => {
  const code = 'ran.push(document.currentScript.id)';
  const hash = `sha384-${createHash('sha384').update(code).digest('base64')}`;
  const page = `<script>ran = []</script><script id=good src=a.js integrity=${hash}></script>
    <script id=bad src=a.js?2 integrity=${hash.replace('-', '-A')}></script><script id=text src=text></script>`;
  const origin = await site(t, { 'index.html': page, 'a.js': code }, {
    '/text': (_, response) => response.writeHead(200, { 'content-type': 'text/plain', 'x-content-type-options': 'nosniff' }).end(code),
  });
  assert.deepEqual(await inPage(origin, () => window.ran), ['good']);
});

test('pages and scripts are decoded as they declare', async (t) => {
  const samples = { GBK: ['d6d0cec4', '中文'], Shift_JIS: ['93fa967b', '日本'], latin1: ['80e9', '€é'], 'euc-kr': ['8c63', '똠'] };
  for (const [label, [hex, text]] of Object.entries(samples)) {
    const around = (before, after) => Buffer.concat([Buffer.from(before), Buffer.from(hex, 'hex'), Buffer.from(after)]);
    const origin = await site(t, {}, {
      '/': (_, response) => response.writeHead(200, { 'content-type': `text/html; Charset="${label}"` }).end(around('<title>', '</title><script src=a.js></script>')),
      '/a.js': (_, response) => response.end(around('word = "', '"')),
    });
    assert.deepEqual(await inPage(origin, () => [document.title, window.word]), [text, text], label);
  }
});

const readAll = (urls) => Promise.all(urls.map((url) => fetch(url).then(async (r) => (r.ok ? r.text() : r.status), () => 'refused')));

function localSite(t) {
  const dir = scratchDir(t, {
    'outside.txt': 'outside', 'site/index.html': '', 'site/a #1?%.txt': 'odd', 'site/.env': 'dot', 'site/.git/config': 'dot',
    'site/docs/index.html': 'docs', 'site/about.html': 'about',
  });
  const links = { 'out.txt': '../outside.txt', up: '..', 'env.txt': '.env', 'in.txt': path.join(dir, 'site/about.html') };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(dir, 'site', name));
  execFileSync('mkfifo', [path.join(dir, 'site/pipe')]);
  return dir;
}

test('a local page reads its own folder and below, without dot-files or links that lead outside', async (t) => {
  const dir = localSite(t);
  const expected = {
    'a%20%231%3F%25.txt': 'odd', docs: 'docs', about: 'about', 'in.txt': 'about', 'missing.txt': 404, '../outside.txt': 404,
    '..%2Foutside.txt': 'refused', '.env': 'refused', '%2Egit/config': 'refused', 'out.txt': 'refused', 'up/outside.txt': 'refused',
    'env.txt': 'refused', pipe: 'refused', 'about.html%00': 'refused', [pathToFileURL(path.join(dir, 'outside.txt'))]: 'refused',
  };
  const results = await inPage(path.join(dir, 'site'), readAll, { values: [Object.keys(expected)] });
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((url, i) => [url, results[i]])), expected);
  assert.deepEqual(await inPage(path.join(dir, 'site'), readAll, { values: [['out.txt', '/outside.txt']], args: ['--root', dir] }), ['outside', 'outside']);
});

test('a local page\'s sandboxed frame runs the scripts beside it, but reads no file', async (t) => {
  const dir = scratchDir(t, {
    'index.html': '<script>onmessage = ({ data }) => { window.heard = data }</script><iframe sandbox=allow-scripts src=frame.html></iframe>',
    'frame.html': '<script src=a.js></script>',
    'a.js': 'fetch("index.html").then(() => "read", () => "refused").then((outcome) => parent.postMessage(outcome, "*"))',
  });
  assert.equal(await inPage(dir, () => window.heard), 'refused');
});

test('a page from the network gets no local file, even in a tab that has read some', async (t) => {
  const dir = localSite(t);
  const fileUrl = pathToFileURL(path.join(dir, 'site/about.html')).href;
  const origin = await site(t, { 'index.html': '' });
  fs.writeFileSync(path.join(dir, 'site/leave.html'), `<script>location = '${origin}/#' + location.origin</script>`);
  const tryAll = (file) => {
    const urls = [file, `${location.hash.slice(1)}/about.html`];
    return Promise.all([...urls, ...urls.map((url) => `/?redirect=${url}`)].map((url) => fetch(url, { mode: 'no-cors' }).then(() => 'loaded', () => 'refused')));
  };
  assert.deepEqual(await inPage(path.join(dir, 'site/leave.html'), tryAll, { values: [fileUrl] }), Array(4).fill('refused'));
  await assertUnloadable(`${origin}/?redirect=${fileUrl}`, /redirects to a local file/);
  await assertUnloadable(`${origin}/?redirect=data:,x`, /redirects to a non-HTTP URL/);
});
