// Work that a page's own script does. name: [size, the input that it runs in, function of the size]
const changes = (kind, size) => [size, kind, (n) => {
  const items = document.querySelectorAll('main > *, tr, li, pre > *');
  let sum = 0;
  for (let i = 0; i < 100; i++) {
    const item = items[(i * 7919) % n];
    (item.firstElementChild ?? item).firstChild.data = i % 2 ? 'ma' : 'ko';
    sum += item.offsetHeight;
  }
  return sum;
}];
const appends = (kind, size) => [size, kind, () => {
  const item = document.querySelector('main > *, tr, li');
  let sum = 0;
  for (let i = 0; i < 100; i++) sum += item.parentNode.appendChild(item.cloneNode(true)).offsetHeight;
  return sum;
}];

export default {
  'change-block': changes('blocks', 10_000),
  'change-list': changes('list', 10_000),
  'change-flex': changes('flex', 10_000),
  'change-wrap': changes('wrap', 10_000),
  'change-grid': changes('grid', 10_000),
  'change-table': changes('table', 5000),
  'append-block': appends('blocks', 10_000),
  'append-list': appends('list', 10_000),
  'append-flex': appends('flex', 5000),
  'append-table': appends('ruled', 1000),
  highlight: [10_000, 'blocks', (n) => {
    const cards = document.querySelectorAll('.card');
    let sum = 0;
    for (let i = 0; i < n; i += 10) {
      cards[i].style.background = 'gold';
      sum += cards[i].offsetTop;
    }
    return sum;
  }],
  retheme: [10_000, 'blocks', () => ['red', 'green', 'blue'].map((color) => {
    document.body.style.color = color;
    return getComputedStyle(document.querySelector('.card:last-child b')).color;
  })],
  'hit-test': [20_000, 'blocks', () => Array.from({ length: 300 }, (_, i) => document.elementFromPoint(20, 10 + i).localName).join()],
  rects: [20_000, 'blocks', () => [...document.querySelectorAll('.card')].reduce((sum, e) => sum + e.getBoundingClientRect().top, 0)],
  'range-rects': [10_000, 'spans', () => [...document.querySelectorAll('span')].reduce((sum, span) => {
    const range = new Range();
    range.selectNodeContents(span);
    return sum + range.getClientRects().length;
  }, 0)],
  'computed-styles': [20_000, 'blocks', () => [...document.querySelectorAll('b')].filter((e) => getComputedStyle(e).fontWeight > 400).length],
  'inner-text': [2000, 'article', () => document.body.innerText.length],
  selectors: [10_000, 'table', () => ['tr:nth-child(3n) a', 'td + td', 'tr:has(a[href$="7"])', 'tr ~ tr', 'tr:nth-last-of-type(2n)']
    .map((selector) => document.querySelectorAll(selector).length)],
  matches: [10_000, 'blocks', () => [...document.querySelectorAll('.card')].filter((e) => e.matches(':nth-child(2n)')).length],
  collections: [10_000, 'table', () => {
    const { rows } = document.querySelector('table');
    const links = document.getElementsByTagName('a');
    let sum = 0;
    for (let i = 0; i < rows.length; i++) sum += rows[i].cells.length + links[i].hash.length + rows[i].parentNode.children[i].localName.length;
    return sum;
  }],
  'form-data': [3000, 'form', () => {
    const [form] = document.forms;
    return [[...new FormData(form)].length, [...form.elements].filter((e) => e.checkValidity()).length];
  }],
  'form-names': [3000, 'form', (n) => Array.from({ length: n }, (_, i) => document.forms[0].elements[`f${i}`].type).join().length],
  labels: [3000, 'form', () => [...document.querySelectorAll('input')].reduce((sum, input) => sum + input.labels.length, 0)],
  'define-elements': [30_000, 'blocks', (n) => {
    for (let i = 0; i < n / 100; i++) customElements.define(`seed-${i}`, class extends HTMLElement {});
    return customElements.get('seed-1').length;
  }],
  'sort-rows': [10_000, 'ruled', () => {
    const [body] = document.querySelector('table').tBodies;
    for (const row of [...body.rows].sort((a, b) => a.lastChild.textContent - b.lastChild.textContent)) body.append(row);
    return [body.offsetHeight, body.firstChild.textContent];
  }],
  'remove-rows': [20_000, 'blocks', () => {
    const main = document.querySelector('main');
    while (main.childNodes.length) main.children[0].remove();
    return document.body.offsetHeight;
  }],
  'drain-lists': [5000, 'blocks', (n) => {
    const main = document.querySelector('main'), names = document.getElementsByTagName('b');
    for (let i = names.length; i--;) names[i].remove();
    while (main.children.length < 2 * n) main.append(document.createElement('p'));
    while (main.children.length) main.children[0].remove();
    return main.outerHTML;
  }],
  'create-nodes': [100_000, 'blank', (n) => {
    for (let i = 0; i < n; i++) document.body.appendChild(document.createElement('div')).id = `n${i}`;
    let found = 0;
    for (let i = 0; i < n; i++) found += document.getElementById(`n${i}`) !== null;
    return found;
  }],
  'inner-html': [2000, 'article', () => {
    document.body.innerHTML += '<hr>';
    return document.body.cloneNode(true).outerHTML.length;
  }],
  'add-options': [5000, 'blank', (n) => {
    const select = document.body.appendChild(document.createElement('select'));
    for (let i = 0; i < n; i++) select.add(new Option(`Option ${i}`, i));
    select.value = n - 1;
    return select.selectedIndex;
  }],
  'insert-rules': [10_000, 'blank', (n) => {
    const { sheet } = document.head.appendChild(document.createElement('style'));
    for (let i = 0; i < n; i++) {
      sheet.insertRule(`.r${i} { height: ${i}px }`, sheet.cssRules.length);
      if (i % 50 === 0) document.querySelector('#end').className = `r${i + document.body.offsetLeft - 8}`;
    }
    return document.body.offsetHeight;
  }],
  components: [5000, 'blank', (n) => {
    customElements.define('x-card', class extends HTMLElement {
      connectedCallback() {
        this.attachShadow({ mode: 'open' }).innerHTML = '<style>:host { display: block } b { padding: 2px }</style><b><slot></slot></b>';
      }
    });
    document.body.innerHTML = '<x-card>Basil</x-card>'.repeat(n);
    return document.body.offsetHeight;
  }],
  listeners: [20_000, 'blank', (n) => {
    let calls = 0;
    const listeners = Array.from({ length: n }, () => () => calls++);
    for (const listener of listeners) document.addEventListener('ping', listener);
    document.body.dispatchEvent(new Event('ping', { bubbles: true }));
    for (const listener of listeners.reverse()) document.removeEventListener('ping', listener);
    return calls;
  }],
  timers: [100_000, 'blank', (n) => new Promise((resolve) => {
    let calls = 0;
    const ids = Array.from({ length: n }, (_, i) => setTimeout(() => ++calls === n / 2 && resolve(calls), i % 3));
    for (let i = 0; i < n; i += 2) clearTimeout(ids[i]);
  })],
  'frame-callbacks': [50_000, 'blank', (n) => new Promise((resolve) => {
    let calls = 0;
    const ids = Array.from({ length: n }, () => requestAnimationFrame(() => ++calls === n / 2 && resolve(calls)));
    for (let i = n - 1; i > 0; i -= 2) cancelAnimationFrame(ids[i]);
  })],
  'mutation-observers': [10_000, 'blocks', (n) => new Promise((resolve) => {
    let calls = 0;
    for (const card of document.querySelectorAll('.card')) {
      new MutationObserver(() => ++calls === n && resolve(calls)).observe(card, { attributes: true, subtree: true });
      card.firstChild.title = 'Seen';
    }
  })],
  'view-observers': [10_000, 'blocks', () => Promise.all([IntersectionObserver, ResizeObserver].map((Observer) => new Promise((resolve) => {
    const observer = new Observer((entries) => resolve((observer.disconnect(), entries.length)));
    for (const card of document.querySelectorAll('.card')) observer.observe(card);
  })))],
  animations: [3000, 'blocks', async () => {
    const animations = [...document.querySelectorAll('.card')].map((card) => card.animate({ opacity: [0, 1] }, 1));
    return (await Promise.all(animations.map((animation) => animation.finished))).length;
  }],
  cookies: [3000, 'blank', (n) => {
    let sum = 0;
    for (let i = 0; i < n; i++) {
      document.cookie = `name${i % 100}=${i}`;
      if (i % 10 === 0) sum += document.cookie.length;
    }
    return sum;
  }],
  storage: [20_000, 'blank', (n) => {
    let sum = 0;
    for (let i = 0; i < n; i++) localStorage.setItem(`key${i}`, i);
    for (let i = 0; i < localStorage.length; i++) sum += Number(localStorage.getItem(localStorage.key(i)));
    localStorage.clear();
    return sum;
  }],
  'fetch-json': [100_000, 'data', async (n) => (await (await fetch(`/data.json/${n}`)).json()).length],
  clone: [50_000, 'blank', (n) => structuredClone(Array.from({ length: n }, (_, id) => ({ id, tags: ['a', `t${id}`] }))).length],
};
