// Loading style sheets: failures, encodings, import chains, other origins; and animations that never end.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run, scratchDir, serve, tabloop } from '../support/lib.mjs';

const COLOR = 'getComputedStyle(document.body).color';
const GREEN = 'rgb(0, 128, 0)';

async function site(t, files, handle) {
  const server = await serve(scratchDir(t, files), handle);
  t.after(server.close);
  return server.origin;
}

async function evaluate(origin, expression) {
  const { status, stdout, stderr } = await run(tabloop, ['run', `${origin}/index.html`, '--eval', expression]);
  assert.equal(status, 0, stderr);
  return { value: stdout.trimEnd(), stderr };
}

const link = (href) => `<link rel=stylesheet href="${href}" onload="this.id = 'load'" onerror="this.id = 'error'">`;
const OUTCOMES = '[...document.querySelectorAll("link")].map((each) => each.id).join()';

test('a sheet that is missing, mistyped or short of an import fires error, and says why', async (t) => {
  const origin = await site(t, {
    'index.html': `<!doctype html>${['absent.css', 'plain.txt', 'partial.css'].map(link).join('')}<body>`,
    'plain.txt': 'body { color: red !important }',
    'partial.css': '@import "gone.css"; body { color: green }',
  });
  const { value, stderr } = await evaluate(origin, `${OUTCOMES} + ' ' + ${COLOR}`);
  assert.equal(value, `error,error,error ${GREEN}`);
  for (const cause of [/absent\.css.*404/, /plain\.txt.*not text\/css/, /gone\.css.*404/]) assert.match(stderr, cause);
});

test('imports that go round in a circle are each asked for once', async (t) => {
  const asked = [];
  const origin = await site(t, {
    'index.html': `<!doctype html>${link('a.css')}<body>`,
    'a.css': '@import "b.css";',
    'b.css': '@import "a.css"; body { color: green }',
  }, (request, response, url) => { asked.push(url.pathname); });
  assert.equal((await evaluate(origin, `${OUTCOMES} + ' ' + ${COLOR}`)).value, `load ${GREEN}`);
  assert.deepEqual(asked, ['/index.html', '/a.css', '/b.css']);
});

test('an endless chain of imports stops at the limit, which is named', async (t) => {
  let deepest = 0;
  const origin = await site(t, { 'index.html': `<!doctype html>${link('0.css')}<body>` }, (request, response, url) => {
    if (!url.pathname.endsWith('.css')) return false;
    deepest = parseInt(url.pathname.slice(1), 10);
    return response.writeHead(200, { 'content-type': 'text/css' }).end(`@import "${deepest + 1}.css"; body { color: green }`);
  });
  const { value, stderr } = await evaluate(origin, COLOR);
  assert.equal(value, GREEN);
  assert.equal(deepest, 16);
  assert.match(stderr, /@import is limited to 16 levels/);
});

test('a sheet reads the same however it was saved', async (t) => {
  const rule = 'body::before {\r\n  content: "é";\r\n}\r\n';
  const saved = {
    'a BOM': Buffer.from(`\ufeff${rule}`),
    'UTF-16': Buffer.from(`\ufeff${rule}`, 'utf16le'),
    '@charset': Buffer.from(`@charset "latin1";${rule}`, 'latin1'),
  };
  for (const [how, bytes] of Object.entries(saved)) {
    const origin = await site(t, { 'index.html': `<!doctype html><meta charset=utf-8>${link('my sheet.css')}<body>` },
      (request, response, url) => url.pathname === '/my%20sheet.css' && response.writeHead(200, { 'content-type': 'text/css' }).end(bytes));
    assert.equal((await evaluate(origin, 'getComputedStyle(document.body, "::before").content')).value, '"é"', how);
  }
});

test('another origin\'s sheet applies, but script cannot read its rules', async (t) => {
  const other = await site(t, { 'theirs.css': 'body { color: green }' });
  const origin = await site(t, { 'index.html': `<!doctype html>${link(`${other}/theirs.css`)}<style>@import "${other}/theirs.css";</style><body>` });
  const read = (sheet) => `(() => { try { return ${sheet}.cssRules.length; } catch (error) { return error.name; } })()`;
  const { value } = await evaluate(origin, `[${COLOR}, ${read('document.styleSheets[0]')}, ${read('document.styleSheets[1].cssRules[0].styleSheet')}].join(' ')`);
  assert.equal(value, `${GREEN} SecurityError SecurityError`);
});

test('an endless animation moves, and yet lets the page go idle', async (t) => {
  const origin = await site(t, {
    'index.html': `<!doctype html><style>@keyframes slide { to { margin-left: 1000px } } body { animation: slide 100s infinite }</style>
      <body>Text<script>setTimeout(() => {}, 200)</script>`,
  });
  const { value, stderr } = await evaluate(origin, 'parseFloat(getComputedStyle(document.body).marginLeft) > 8');
  assert.equal(value, 'true');
  assert.equal(stderr, '');
});

// Chromium keeps the old colour, so this can't be a console case.
test('links follow a change of the body\'s link attribute', async (t) => {
  const cwd = scratchDir(t, { 'page.html': `<body link=green><a href=#>Link</a><script>
    const show = () => console.log(getComputedStyle(document.links[0]).color);
    show();
    document.body.setAttribute('link', 'red');
    show();
    document.body.removeAttribute('link');
    show();
  </script>` });
  const { stdout } = await run(tabloop, ['run', 'page.html'], { cwd });
  assert.equal(stdout, 'rgb(0, 128, 0)\nrgb(255, 0, 0)\nrgb(0, 0, 238)\n');
});
