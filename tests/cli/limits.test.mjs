// The limits of docs/limits.md that no other file tests, each just past it, and nesting that must not overflow a stack.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { connect, isSanitized, site, startDaemon, until } from '../support/daemon.mjs';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

const MIB = 1 << 20;
const SECONDS = isSanitized ? 300 : 60;
const CAPS = ['--memory-limit', '512', '--timeout', String(SECONDS), '--settle', String(SECONDS)];
const slow = { skip: isSanitized && 'too slow' };

/** Gives the value of `probe(...values)` in a page, and what was said on stderr. */
async function inPage(t, probe, { values = [], routes = {}, args = [] } = {}) {
  const origin = await site(t, { 'index.html': '<!doctype html><body>' }, routes);
  const expression = `(async () => [await (${probe})(...${JSON.stringify(values)})])()`;
  const { status, stdout, stderr } = await run(tabloop, ['run', ...CAPS, ...args, '--eval', expression, `${origin}/`], { timeout: 2000 * SECONDS });
  assert.equal(status, 0, stderr);
  return { value: JSON.parse(stdout)[0], stderr };
}

/** `attempt(size)` must work at `limit`, and throw `message` just past it. */
async function assertLimit(t, limit, message, attempt) {
  const { value } = await inPage(t, `(limit) => [limit, limit + 1].map((size) => {
    try { (${attempt})(size); return 'fine'; } catch (error) { return error.message; }
  })`, { values: [limit] });
  assert.equal(value[0], 'fine');
  assert.match(value[1], message);
}

const openTab = async (t) => (await connect(t, (await startDaemon(t, ['--memory-limit', '512'])).socket)).open();

test('markup nests 512 deep: HTML is flattened there, and XML is refused', async (t) => {
  const { value } = await inPage(t, () => {
    const depth = (element) => (element ? 1 + depth(element.firstElementChild) : 0);
    const parse = (count, type) => new DOMParser().parseFromString('<q>'.repeat(count) + '</q>'.repeat(count), type);
    const complaint = (count) => parse(count, 'text/xml').querySelector('parsererror')?.textContent ?? 'none';
    return [depth(parse(600, 'text/html').body), complaint(512), complaint(513)];
  });
  assert.deepEqual(value.slice(0, 2), [512, 'none']);
  assert.match(value[2], /512/);
});

test('a selector nests 256 deep', (t) =>
  assertLimit(t, 256, /256/, (size) => document.querySelector(`${':is('.repeat(size)}p${')'.repeat(size)}`)));

test('an XPath expression nests 256 deep', (t) =>
  assertLimit(t, 256, /256/, (size) => document.createExpression(`${'('.repeat(size - 1)}1${')'.repeat(size - 1)}`)));

test('a rule past 256 levels is dropped, with a warning', async (t) => {
  const { value, stderr } = await inPage(t, () => [256, 257].map((size) => {
    document.head.innerHTML = `<style>${'@media all{'.repeat(size)} body { z-index: 1 } ${'}'.repeat(size)} body { order: 2 }</style>`;
    const { zIndex, order } = getComputedStyle(document.body);
    return `${zIndex} ${order}`;
  }));
  assert.deepEqual(value, ['1 2', 'auto 2']);
  assert.equal(stderr.match(/CSS nests 256 deep at most/g)?.length, 1);
});

test('a cloned value nests 4,000 deep', (t) =>
  assertLimit(t, 4000, /over 4000 deep/, (size) => structuredClone(Array(size).fill().reduce((inner) => [inner], 0))));

test('an origin stores 5 MiB', (t) =>
  assertLimit(t, 5 * MIB, /quota of 5 MiB/, (size) => localStorage.setItem('k', 'x'.repeat(size - 1))));

test('a page runs 256 workers', slow, (t) =>
  assertLimit(t, 256, /256 are running, which is the limit/, (size) => {
    for (window.workers ??= []; window.workers.length < size; ) window.workers.push(new Worker('data:text/javascript,'));
  }));

test('a page has 1,000 frames', slow, async (t) => {
  const { value, stderr } = await inPage(t, () => {
    document.body.innerHTML = '<iframe hidden></iframe>'.repeat(1001);
    return frames.length;
  });
  assert.equal(value, 1000);
  assert.match(stderr, /1000 frames at most/);
});

test('a style sheet has 1,024 imports', async (t) => {
  const { stderr } = await inPage(t, () => new Promise((resolve) => {
    document.head.innerHTML = `<style>${Array.from({ length: 1025 }, (_, n) => `@import "data:text/css,/*${n}*/";`).join('')}</style>`;
    document.head.firstChild.onload = document.head.firstChild.onerror = () => resolve(0);
  }));
  assert.match(stderr, /1024\*\/ was not loaded: a style sheet is limited to 1024 imports/);
});

test('variables that double without end give an invalid value', async (t) => {
  const { value } = await inPage(t, () => {
    document.body.style = `--v0:x;${Array.from({ length: 60 }, (_, n) => `--v${n + 1}:var(--v${n}) var(--v${n});`).join('')}`;
    return ['--v2', '--v21', '--v60'].map((name) => getComputedStyle(document.body).getPropertyValue(name).length > 0);
  });
  assert.deepEqual(value, [true, false, false]);
});

test('a response has 256 KiB of headers', async (t) => {
  const headers = Object.fromEntries(Array.from({ length: 257 }, (_, n) => [`x-${n}`, 'x'.repeat(1024)]));
  const routes = { '/wide': (request, response) => response.writeHead(200, headers).end() };
  const { value, stderr } = await inPage(t, () => fetch('/wide').then(() => 'fine', (error) => error.name), { routes });
  assert.equal(value, 'TypeError');
  assert.match(stderr, /limit of 256 KiB/);
});

test('a script target has 256 MiB', async (t) => {
  const file = path.join(scratchDir(t, { 'large.js': '' }), 'large.js');
  fs.truncateSync(file, 256 * MIB + 1);
  const { status, stderr } = await run(tabloop, ['run', ...CAPS, file]);
  assert.notEqual(status, 0);
  assert.match(stderr, /256 MiB/);
});

test('a returned value nests 1,000 deep, and an upload has 191 MiB', async (t) => {
  const page = await openTab(t);
  const nested = (size) => page.evaluate(`Array(${size}).fill().reduce((inner) => [inner], 0)`);
  assert.deepEqual((await nested(999)).flat(Infinity), [0]);
  await assert.rejects(nested(1000), /Object reference chain is too long.*1000/);

  const file = path.join(scratchDir(t, { large: '' }), 'large');
  fs.truncateSync(file, 191 * MIB + 1);
  const { result } = await page.send('Runtime.evaluate', { expression: 'Object.assign(document.createElement("input"), { type: "file" })' });
  await assert.rejects(page.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [file] }), /limit of 191 MiB/);
});

test('a tab has 1,000 isolated worlds', slow, async (t) => {
  const page = await openTab(t);
  const create = (n) => page.send('Page.createIsolatedWorld', { frameId: page.targetId, worldName: `w${n}` });
  await Promise.all(Array.from({ length: 999 }, (_, n) => create(n)));
  await assert.rejects(Promise.all([create(999), create(1000)]), /at most 1000 isolated worlds/);
});

test('a client that sends a message past 256 MiB is dropped, and others are served', slow, async (t) => {
  const daemon = await startDaemon(t);
  const { socket } = await connect(t, daemon.socket);
  socket.write(Buffer.alloc(256 * MIB + 1, ' '));
  await once(socket, 'close');
  assert.deepEqual((await daemon.json('list')).tabs, []);
  assert.match(daemon.stderr, /limit of 256 MiB/);
});

test('a client that leaves 16 MiB unread for 30 s is dropped', slow, async (t) => {
  const daemon = await startDaemon(t);
  const client = await connect(t, daemon.socket);
  const page = await client.open();
  client.socket.pause();
  page.evaluate(`'x'.repeat(${18 * MIB})`);
  await until(() => daemon.stderr.includes('dropped')).catch(() => until(() => daemon.stderr.includes('dropped')));
  assert.match(daemon.stderr, /dropped a client: it stopped reading/);
});

test('the console kept for a tab has 16 MiB', async (t) => {
  const daemon = await startDaemon(t);
  const id = await daemon.succeed('open', 'about:blank');
  await daemon.succeed('eval', id, 'for (let n = 0; n < 17; n++) console.log("x".repeat(1e6))');
  const { lines, dropped } = await daemon.json('logs', id);
  assert.deepEqual([lines.length, dropped], [16, 1]);
});

// Nesting. Any value will do, or a refusal of the depth, so long as the tab lives to give it.

const DEPTH = isSanitized ? 20_000 : 100_000;

/** Runs each action in one page, after `setUp(depth)` has given their argument. */
async function assertSurvives(t, setUp, actions, args) {
  const { value } = await inPage(t, `async (depth) => {
    const subject = (${setUp})(depth);
    const outcomes = [];
    for (const action of [${actions}]) outcomes.push(await (async () => action(subject))().then(() => 'fine', String));
    return outcomes;
  }`, { values: [DEPTH], args });
  assert.equal(value.length, actions.length);
  for (const outcome of value) assert.match(outcome, /^fine$|call stack size|stack overflow|deep at most|\* \* \*|^EncodingError/);
}

const screenshot = (t) => ['--screenshot', path.join(scratchDir(t), 'out.png')];

test('deeply nested text overflows no stack', (t) => assertSurvives(t,
  (depth) => (open, middle = '', close = '') => open.repeat(depth) + middle + close.repeat(depth),
  [
    (nest) => ['<div>', '<b>', '<table><td>', '<template>', '<svg>', '<a><p>'].map((tag) => new DOMParser().parseFromString(nest(tag), 'text/html')),
    (nest) => new DOMParser().parseFromString(nest('<g>', '', '</g>'), 'image/svg+xml'),
    (nest) => Document.parseHTMLUnsafe(nest('<p><template shadowrootmode=open shadowrootclonable>')).cloneNode(true),
    (nest) => ['calc(', 'min(1px,', 'var(--a,', '('].map((open) => CSS.supports('width', nest(open, '1px', ')'))),
    (nest) => ['color-mix(in srgb,red,', 'light-dark(red,', 'rgb(from '].map((open) => CSS.supports('color', nest(open, 'red', ')'))),
    (nest) => [CSS.supports(nest('not (', 'top:0', ')')), matchMedia(nest('(', 'width', ')')).matches],
    (nest) => {
      const chain = nest('x').split('', 20_000).map((_, n) => `--v${n}:var(--v${n + 1});`).join('');
      const sheets = [nest('p{'), nest('@layer a{'), `@layer ${nest('a.', 'a')}{p{top:0}}`, `body{${chain}width:calc(${nest('1em*1 + ', '1%')})}`];
      document.head.innerHTML = sheets.map((sheet) => `<style>${sheet}</style>`).join('');
      return [document.body.offsetWidth, Array.from(document.styleSheets, (sheet) => sheet.cssRules[0]?.cssText)];
    },
    (nest) => document.querySelector(nest(':not(', 'p', ')')),
    (nest) => document.querySelector(nest('* ', '*')),
    (nest) => document.evaluate(nest('-', '1'), document),
    (nest) => document.evaluate(nest('1+', '1'), document),
    (nest) => document.evaluate(nest('./', '.'), document),
    (nest) => JSON.parse(nest('[', '', ']')),
    (nest) => new Response(nest('{"a":', '0', '}')).json(),
    (nest) => new RegExp(nest('(?:', '', ')')),
    (nest) => new Function(nest('(', '0', ')')),
    (nest) => new URL(nest('blob:', 'about:blank')).origin,
    (nest) => Object.assign(document.body.appendChild(new Image()), { src: `data:image/svg+xml,<svg>${nest('<g>')}` }).decode(),
  ], screenshot(t)));

test('long chains of objects overflow no stack, when they are used or freed', (t) => assertSurvives(t,
  (depth) => (first, link) => Array(depth).fill().reduce(link, first),
  [
    (chain) => JSON.stringify(chain(0, (inner) => [inner])),
    (chain) => console.log(chain(0, (cause) => ({ cause }))),
    (chain) => chain(new Blob(['x']), (blob) => blob.slice()).text(),
    (chain) => chain(new AbortController().signal, (signal) => AbortSignal.any([signal])),
    (chain) => chain(null, (detail) => new CustomEvent('a', { detail })),
    (chain) => chain(document.createElement('p'), (inner) => {
      const outer = document.createElement('p');
      outer.inner = inner;
      return outer;
    }),
    (chain) => chain(document.createElement('p'), (inner) => {
      const outer = document.createElement('template');
      outer.content.append(inner);
      return outer;
    }).cloneNode(true).outerHTML,
  ]));

test('a long chain of module imports overflows no stack', slow, async (t) => {
  const { value } = await inPage(t, (depth) => {
    const save = (text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
    const first = Array(depth).fill().reduce((next) => save(`export * from '${next}'`), save('export const a = 1'));
    return import(first).then(() => 'loaded', (error) => error.message);
  }, { values: [30_000] });
  assert.match(value, /^loaded$|call stack size/);
});

function buildDeepTree(depth, names) {
  const leaf = document.createElement('input');
  let root = leaf;
  for (let level = depth; level > 0; level--) {
    const name = names[level % names.length];
    const outer = name.startsWith('svg:') ? document.createElementNS(svgNamespace(), name.slice(4)) : document.createElement(name);
    if (name === 'x-host') outer.attachShadow({ mode: 'open', clonable: true, serializable: true, delegatesFocus: true }).append(root);
    else if (name === 'x-slots') outer.attachShadow({ mode: 'open' }).append(root), root.append(document.createElement('slot'));
    else outer.append(root);
    root = outer;
  }
  document.body.append(root);
  return { root, leaf };

  function svgNamespace() {
    return (window.svg ??= new DOMParser().parseFromString('<svg>', 'text/html').body.firstChild).namespaceURI;
  }
}

const TREE_ACTIONS = [
  ({ root }) => [root.outerHTML, root.getHTML({ serializableShadowRoots: true }), new XMLSerializer().serializeToString(root)],
  ({ root }) => [root.cloneNode(true).isEqualNode(root), root.normalize(), root.textContent, document.body.innerText],
  ({ root, leaf }) => [root.getBoundingClientRect(), leaf.offsetTop, leaf.scrollIntoView(), document.elementsFromPoint(9, 9)],
  ({ leaf }) => [getComputedStyle(leaf).color, leaf.checkVisibility(), leaf.isContentEditable, leaf.matches(':dir(ltr):lang(a), :disabled')],
  ({ root, leaf }) => [root.matches(':has(input)'), leaf.closest('body *'), leaf.lookupNamespaceURI('a'), leaf.compareDocumentPosition(root)],
  ({ leaf }) => [leaf.dispatchEvent(new Event('a', { bubbles: true, composed: true })), leaf.click(), leaf.checkValidity()],
  ({ root, leaf }) => [root.focus(), leaf.focus(), document.activeElement, leaf.blur()],
  () => document.evaluate('count(//input/ancestor::*)', document),
  ({ root, leaf }) => {
    const range = new Range();
    range.setStart(root, 0);
    range.setEnd(leaf, 0);
    getSelection().addRange(range);
    return [range.getClientRects(), String(getSelection()), range.cloneContents()];
  },
  ({ root }) => document.body.append(new Document().adoptNode(root)),
];

const TREES = [['div'], ['b'], ['x-host'], ['x-slots'], ['table', 'tr', 'td'], ['label', 'li', 'details'], ['svg:g', 'svg:svg']];

for (const names of TREES) {
  test(`a tree of ${names.join(', ')} built deep by script overflows no stack`, (t) =>
    assertSurvives(t, `(depth) => (${buildDeepTree})(depth, ${JSON.stringify(names)})`, TREE_ACTIONS, screenshot(t)));
}

test('a deep tree overflows no stack under DevTools', async (t) => {
  const page = await openTab(t);
  await page.evaluate(`void (${buildDeepTree})(${DEPTH}, ['div', 'b', 'x-host']).leaf.focus()`);
  const { root } = await page.send('DOM.getDocument', { depth: -1, pierce: true });
  assert.match((await page.send('DOM.getOuterHTML', { nodeId: root.nodeId })).outerHTML, /<x-host>/);
  assert.ok((await page.send('Accessibility.getFullAXTree')).nodes.length);
  await page.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Tab', code: 'Tab' });
  await page.send('Input.dispatchMouseEvent', { type: 'mousePressed', x: 9, y: 9, button: 'left' });
  assert.equal(await page.evaluate('6 * 7'), 42);
});
