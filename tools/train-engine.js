// The run from which the compiler learns which of the engine's paths are hot: a little of what pages do.
// It runs in the `qjs` program, as ./dev builds the engine.

class Component {
  #renders = 0;

  /** @param {Record<string, any>} props */
  constructor(props) {
    this.props = props;
  }

  get renders() {
    return this.#renders;
  }

  render() {
    this.#renders++;
    const { label, done = false, ...rest } = this.props;
    return element('li', { ...rest, class: done ? 'done' : '' }, element('b', null, label), `${label}: ${this.renders}`);
  }
}

/** @param {any} type @param {any} props @param {any[]} children @returns {any} */
function element(type, props, ...children) {
  const copy = {};
  for (const name in props) if (name !== 'key') Reflect.set(copy, name, props[name]);
  return { type, props: copy, key: props?.key ?? null, children: children.flat(), count: arguments.length };
}

/** @param {any} before @param {any} after @param {Map<string, number>} changes */
function compareTrees(before, after, changes) {
  if (typeof after === 'string' || before == null) return void changes.set(String(after), (changes.get(after) || 0) + 1);
  if (typeof after.type === 'function') after.children = [new after.type(after.props).render()];
  for (const [name, value] of Object.entries(after.props)) {
    if (!Object.prototype.hasOwnProperty.call(before.props, name) || before.props[name] !== value) changes.set(name, 1);
  }
  for (let i = 0; i < after.children.length; i++) compareTrees(before.children[i] ?? after.children[i], after.children[i], changes);
}

/** @param {number} round */
function updateView(round) {
  const rows = (/** @type {number} */ shift) => Array.from({ length: 200 }, (_, i) =>
    element(Component, { key: i, label: 'row ' + (i + shift), done: (i & 3) === 0, onClick: () => i }));
  compareTrees(element('ul', null, rows(0)), element('ul', null, rows(round)), new Map());
}

/** @param {number} round */
function handleText(round) {
  const records = Array.from({ length: 150 }, (_, id) => ({ id, name: `Item-${(id * 7919 + round).toString(36)} é`, price: id / 7, tags: ['a', 'b'] }));
  const words = new Set();
  let html = '';
  for (const { name, price } of JSON.parse(JSON.stringify(records)).sort((/** @type {any} */ a, /** @type {any} */ b) => (a.name < b.name ? -1 : 1))) {
    html += '<p>' + name.replace(/[A-Z]/g, (/** @type {string} */ letter) => letter.toLowerCase()).trim() + ' ' + price.toFixed(2) + '</p>';
    name.split('-').filter(Boolean).forEach((/** @type {string} */ word) => words.add(word.slice(0, 3)));
  }
  let hash = html.match(/<p>(\w+)/g)?.map((tag) => tag.indexOf('p')).reduce((sum, at) => sum + at, 0) ?? 0;
  for (let i = 0; i < html.length; i++) hash = (hash * 31 + html.charCodeAt(i)) % 1000003 ^ (hash >> 3);
  return hash + words.size;
}

/** @param {number} round */
function calculate(round) {
  const cells = new Float64Array(500);
  const stack = [];
  for (let i = 1; i < cells.length; i++) {
    cells[i] = Math.sqrt(i * round) / 3 + cells[i - 1] * 0.5 - Math.floor(i / 2);
    if (i % 3 === 0 && !(cells[i] > 10)) stack.push(i << 1 | 1);
    else if (stack.length >= 2) stack.pop();
  }
  try {
    if (round % 8 === 0) throw new RangeError('now and then');
  } catch {
    stack.length = 0;
  }
  return Math.max.apply(null, stack);
}

/** @param {number} count */
function* countTo(count) {
  for (let i = 0; i < count; i++) yield i;
}

async function awaitMuch() {
  let chain = Promise.resolve(0);
  for (const i of countTo(400)) {
    chain = chain.then((sum) => sum + i);
    await i;
  }
  await Promise.all([chain, new Promise((resolve) => queueMicrotask(resolve.bind(null, 0)))]);
}

const source = [Component, element, compareTrees, updateView, handleText, calculate, countTo, awaitMuch].join('\n');
for (let round = 0; round < 150; round++) {
  updateView(round);
  handleText(round);
  calculate(round);
  new Function(source)();
  await awaitMuch();
}
