// The lifetime of nodes, and where Intl runs. A debug build fails a run that leaks; a sanitizer build sees the rest.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

/** Runs `page` in a tab, with `argument`, and gives what it returns. */
async function inTab(t, page, argument, ...options) {
  const cwd = scratchDir(t, { 'page.html': '<!doctype html><body>' });
  const script = `(${page})(${JSON.stringify(argument)}).then((value) => JSON.stringify(value))`;
  const result = await run(tabloop, ['run', '--timeout', '240', ...options, '--eval', script, 'page.html'], { cwd, timeout: 250_000 });
  assert.deepEqual([result.status, result.stderr], [0, '']);
  return JSON.parse(result.stdout);
}

test('expandos and listeners last while their node can be reached', async (t) => {
  const found = await inTab(t, async () => {
    const heard = [];
    const mark = (node, name) => {
      node.mark = name;
      node.addEventListener('ping', () => heard.push(name));
      return node;
    };
    const make = () => document.createElement('div');
    document.body.append(mark(make(), 'connected'));
    const leaf = mark(make(), 'detached root').appendChild(make()).attachShadow({ mode: 'open' }).appendChild(make());
    const range = new Range();
    range.selectNodeContents(mark(make(), 'in a range').appendChild(make()));
    range.startContainer.remove();
    const template = document.createElement('template');
    template.content.append(mark(make(), 'in a template'));
    const parsed = mark(new DOMParser().parseFromString('', 'text/html'), 'document').createElement('p');

    const collected = new WeakRef(make().appendChild(make()));
    await new Promise((resolve) => setTimeout(resolve));
    for (let i = 0; i < 50_000; i++) make().append(make());
    const nodes = [document.body.firstChild, leaf.getRootNode({ composed: true }), range.startContainer, template.content.firstChild, parsed.ownerDocument];
    for (const node of nodes) node.dispatchEvent(new Event('ping'));
    return { marks: nodes.map((node) => node.mark), heard, collected: collected.deref() === undefined };
  });
  const names = ['connected', 'detached root', 'in a range', 'in a template', 'document'];
  assert.deepEqual(found, { marks: names, heard: names, collected: true });
});

test('mounting and unmounting 1,000 times stays within a small limit', async (t) => {
  const rounds = await inTab(t, async () => {
    customElements.define('x-row', class extends HTMLElement {
      connectedCallback() {
        this.attachShadow({ mode: 'open', slotAssignment: 'manual' }).innerHTML = '<slot></slot>';
        this.shadowRoot.firstChild.assign(...this.children);
      }
    });
    let round = 0;
    for (; round < 1000; round++) {
      const app = document.createElement('form');
      app.innerHTML = `<x-row class="a" style="color: red"><input name="n"><p>text</p></x-row><!--${'x'.repeat(100_000)}-->`;
      // Each of these refers back to the tree that refers to it.
      const range = new Range();
      range.selectNode(app.firstChild);
      const observer = new MutationObserver(() => app);
      observer.observe(app, { subtree: true, childList: true });
      app.held = [range, observer, app.querySelectorAll('*'), app.children, app.elements, app.firstChild.style, app.dataset, app.classList,
        app.firstChild.attributes[0], document.createTreeWalker(app), document.createNodeIterator(app), window.getComputedStyle(app)];
      app.addEventListener('ping', (event) => (app.event = event));
      document.body.append(app);
      app.dispatchEvent(new Event('ping'));
      app.height = app.offsetHeight;
      app.firstChild.lastChild.remove();
      await null;
      app.remove();
    }
    return round;
  }, null, '--memory-limit', '48');
  assert.equal(rounds, 1000);
});

test('garbage does not carry a tab that is nearly full over its limit', async (t) => {
  const kept = await inTab(t, async () => {
    // The end of a worker must not take the page's collector with it.
    const worker = new Worker('data:text/javascript,postMessage(1); close()');
    await new Promise((resolve) => (worker.onmessage = () => setTimeout(resolve, 50)));
    const blocks = Array.from({ length: 40 }, () => new Uint8Array(1 << 20));
    for (let i = 0; i < 500; i++) {
      const cycle = { data: new Uint8Array(100_000) };
      cycle.self = cycle;
      document.createElement('p').append(document.createElement('b'), 'x'.repeat(100_000));
    }
    return blocks.length;
  }, null, '--memory-limit', '56');
  assert.equal(kept, 40);
});

async function randomCalls(seed) {
  const pick = (items) => {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    return items[(seed >>> 8) % items.length];
  };
  const other = document.implementation.createHTMLDocument();
  const held = Array.from({ length: 16 }, () => document.body.appendChild(document.createElement('div')));
  const slots = [...held.keys()];
  const node = () => pick(held);
  const hold = (found) => found && !found.defaultView && found !== document.documentElement && found !== document.body && (held[pick(slots)] = found);
  const range = new Range();
  let iterator = document.createNodeIterator(document);
  const counts = { calls: 0, nested: 0 };
  let depth = 0;

  const actions = [
    () => hold(pick([document, other]).createElement(pick(['div', 'x-meddler', 'slot', 'template', 'form', 'input', 'select', 'option', 'style']))),
    () => hold(document.createTextNode('some text')),
    () => hold(node()[pick(['parentNode', 'firstChild', 'nextSibling', 'content', 'shadowRoot'])]),
    () => pick([document, other]).body.append(node()),
    () => node()[pick(['append', 'prepend', 'before', 'replaceWith', 'replaceChildren'])](node(), { toString: meddle }),
    () => node().insertBefore(node(), null),
    () => node().remove(),
    () => node().normalize(),
    () => hold(node().cloneNode(node().childNodes.length < 3)),
    () => hold(node().splitText(2)),
    () => node().setAttribute(pick(['id', 'slot', 'name', 'class', 'style']), { toString: meddle }),
    () => hold(node().attributes[0]),
    () => node().setAttributeNode(node()),
    () => node().classList.add({ toString: meddle }),
    () => (node()[pick(['innerHTML', 'outerHTML', 'textContent'])] = '<x-meddler id=a><slot></slot>text</x-meddler>'),
    () => hold(node().attachShadow({ mode: 'open', clonable: true, slotAssignment: pick(['named', 'manual']) })),
    () => node().assign(node(), node()),
    () => range[pick(['setStart', 'setEnd', 'selectNode', 'insertNode', 'surroundContents'])](node(), pick([0, 1])),
    () => hold(range.extractContents()),
    () => getSelection().collapse(node()),
    () => (iterator = document[pick(['createNodeIterator', 'createTreeWalker'])](node(), -1, () => (meddle(), pick([1, 2, 3])))),
    () => hold(iterator[pick(['nextNode', 'previousNode'])]()),
    () => new MutationObserver((_, observer) => (observer.disconnect(), meddle())).observe(node(), { subtree: true, childList: true, attributes: true }),
    () => node().addEventListener(pick(['ping', 'slotchange', 'blur']), meddle, { once: true }),
    () => node().dispatchEvent(new Event('ping', { bubbles: true, composed: true })),
    () => hold(node().getElementsByTagName('*')[1] ?? node().childNodes[1]),
    () => hold(document.evaluate('..//@* | ../*[2]', node(), null, 9).singleNodeValue),
    () => node().focus(),
    () => node().offsetWidth,
    () => new ArrayBuffer(300_000),
  ];

  function meddle() {
    if (depth === 3 || counts.calls > 4000) return 'a';
    counts[depth++ ? 'nested' : 'calls']++;
    try {
      pick(actions)();
    } catch (error) {
      if (!(error instanceof DOMException || error instanceof TypeError)) throw error;
    } finally {
      depth--;
    }
    return 'b';
  }

  window.addEventListener('error', (event) => event.preventDefault());
  customElements.define('x-meddler', class extends HTMLElement {
    static observedAttributes = ['id', 'slot'];
    constructor() { super(); meddle(); }
    connectedCallback() { meddle(); }
    disconnectedCallback() { meddle(); }
    adoptedCallback() { meddle(); }
    attributeChangedCallback() { meddle(); }
  });
  while (counts.calls < 4000) {
    meddle();
    if (counts.calls % 8 === 0) await null;
  }
  const isSound = (each) => [...each.childNodes].every((child) => child.parentNode === each && child.isConnected === each.isConnected);
  return { nested: counts.nested > 100, sound: held.every(isSound) };
}

for (let seed = 1; seed <= Number(process.env.DOM_SEEDS ?? 6); seed++) {
  test(`random DOM calls from inside callbacks leak nothing and touch nothing freed, seed ${seed}`, async (t) => {
    assert.deepEqual(await inTab(t, randomCalls, seed), { nested: true, sound: true });
  });
}

test('nodes, ranges and observers outlive the frame that made them', async (t) => {
  const found = await inTab(t, async () => {
    const kept = [];
    for (let round = 0; round < 5; round++) {
      const frame = document.body.appendChild(document.createElement('iframe'));
      const inner = frame.contentWindow;
      inner.customElements.define('x-inner', class extends inner.HTMLElement { connectedCallback() {} });
      inner.document.body.innerHTML = '<x-inner style="color: red"><input value=v>text</x-inner><template><b></b></template><p>left</p>';
      const [moved, template, left] = inner.document.body.children;
      moved.attachShadow({ mode: 'open' }).innerHTML = '<slot></slot>';
      new inner.MutationObserver(() => {}).observe(moved, { subtree: true, childList: true });
      const range = inner.document.createRange();
      range.selectNodeContents(left);
      inner.getSelection().addRange(range);
      const parsed = new inner.DOMParser().parseFromString('<i>parsed</i>', 'text/html');
      kept.push({ moved, template, left, range, parsed, all: inner.document.getElementsByTagName('*') });
      document.body.append(moved);
      frame.remove();
      await new Promise((resolve) => setTimeout(resolve, 5));
      for (let i = 0; i < 10_000; i++) document.createElement('p');
    }
    const results = kept.map(({ moved, template, left, range, parsed, all }) => {
      moved.append(template.content, parsed.body.firstChild);
      left.ownerDocument.body.append(moved);
      range.insertNode(moved.lastChild);
      left.style.color = 'blue';
      left.insertAdjacentHTML('afterend', '<x-inner></x-inner><input>');
      return [moved.innerHTML, String(range), all.length, left.ownerDocument.querySelector('x-inner + input').value].join('|');
    });
    return [...new Set(results)];
  });
  assert.deepEqual(found, ['<input value="v">text<b></b>|parsedleft|11|']);
});

test('a tree 100,000 deep can be built, searched, serialised and collected', async (t) => {
  const found = await inTab(t, async () => {
    let root = document.createElement('b');
    const leaf = root;
    for (let depth = 1; depth < 100_000; depth++) root = document.createElement('i').appendChild(root).parentNode;
    let heard = 0;
    root.addEventListener('ping', () => heard++);
    leaf.dispatchEvent(new Event('ping', { bubbles: true }));
    const copy = root.cloneNode(true);
    return [heard, copy.isEqualNode(root), copy.querySelector('b').getRootNode() === copy, root.outerHTML.length, document.evaluate('count(.//b/ancestor::i)', root).numberValue];
  });
  assert.deepEqual(found, [1, true, true, 700_000, 99_999]);
});

test('Intl works in a worker and in the Node loop, and follows TZ', async (t) => {
  const line = '[(1234.5).toLocaleString("de"), Intl.DateTimeFormat().resolvedOptions().timeZone, new Date(0).toLocaleTimeString("en-GB")].join(" ")';
  const cwd = scratchDir(t, {
    'node.js': `console.log(${line})`,
    'worker.js': `postMessage(${line})`,
    'page.js': 'new Worker("worker.js").onmessage = (event) => console.log(event.data)',
  });
  for (const target of [['--loop', 'node', 'node.js'], ['page.js']]) {
    const result = await run(tabloop, ['run', ...target], { cwd, env: { ...process.env, TZ: 'Asia/Tokyo' } });
    assert.equal(result.stdout + result.stderr, '1.234,5 Asia/Tokyo 09:00:00\n');
  }
});
