// Generated inputs. `/KIND/N` is the input of that kind with N of its parts, and the same every time.
import { load, serve } from '../../tests/support/lib.mjs';

const { PNG } = await load('pngjs');

const repeat = (count, part, separator = '') => Array.from({ length: count }, (_, i) => part(i)).join(separator);
const scatter = (i) => Math.imul(i + 1, 2654435761) >>> 8;
const SYLLABLES = 'ba co di fu ga he ji ko lu ma ne or pi qua ri so tu va we xy zo an el st'.split(' ');
/** As in prose, a few words are common and most are rare. */
function word(i) {
  let text = '';
  for (let rank = Math.floor(50_000 ** (scatter(i) / 2 ** 24)); rank; rank = Math.floor(rank / SYLLABLES.length)) {
    text += SYLLABLES[rank % SYLLABLES.length];
  }
  return text;
}
const words = (seed, count) => repeat(count, (i) => word(seed * 131 + i), ' ');

const page = (body, head = '') => ['text/html', `<!doctype html><meta charset="utf-8"><title>Wide</title>${head}
<body style="font: 15px/20px Liberation Sans">${body}<p id="end">End</p>`];
const styled = (css, body) => page(body, `<style>${css}</style>`);
const script = (text) => ['text/javascript', text];
const card = (i) => `<div class="card c${i}"><b>${words(i, 2)}</b> <span>${words(i + 7, 3 + i % 5)}</span></div>`;
const row = (i) => `<tr><td>${i}<td>${words(i, 2)}<td><a href="#r${i}">${word(i)}</a><td>${scatter(i) % 1000}</tr>`;
const section = (i) => `<section id="s${i}"><h2>${words(i, 3)}</h2>
<p>${words(i + 1, 60)} <a href="#s${i + 1}">${words(i, 2)}</a> &amp; <em>${words(i + 2, 5)}</em> ${words(i + 3, 40)}</p>
<ul>${repeat(3, (j) => `<li class="point">${words(i + j, 8)}</li>`)}</ul></section>\n`;
const rule = (i) => [
  `.c${i} { color: #${(scatter(i) & 0xfff).toString(16).padStart(3, 0)}; padding: ${i % 4}px ${i % 7}px; border-radius: 3px }`,
  `.panel-${i} > .c${i}:hover b, #s${i} .point { margin: 0 auto; transition: opacity .2s ease-in; opacity: .5 }`,
  `@media (min-width: ${i % 1200}px) { .card.c${i} span { font-weight: bold; --gap-${i % 50}: ${i % 9}px } }`,
  `[data-kind="k${i}"] a:not(.c${i})::after { content: "${word(i)}"; background: linear-gradient(red, blue) }`,
][i % 4];
const unit = (i) => `function (exports, require) {
  class Part${i} { constructor(size) { this.size = size; this.name = '${words(i, 3)}'; } get area() { return this.size ** 2; } }
  exports.describe = (items) => items.filter(({ size }) => size > ${i % 9}).map((item) => \`\${item.name}: \${item.area}\`).join();
  exports.value = new Part${i}(${i % 13}).area + (${i} ? require(${i >> 1}).value % 7 : 0);
}`;
const nest = (display) => (n) => styled(`div { display: ${display}; padding: 1px } div div div:only-child { flex-direction: column }`,
  repeat(Math.ceil(n / 30), (i) => `${'<div>'.repeat(30)}${words(i, 4)}${'</div>'.repeat(30)}`));

function picture(i) {
  const png = new PNG({ width: 32, height: 24 });
  png.data.forEach((_, at) => { png.data[at] = at % 4 === 3 ? 255 : i + at; });
  return ['image/png', PNG.sync.write(png)];
}

const INPUTS = {
  blank: () => page(''),
  article: (n) => page(repeat(n, section)),
  blocks: (n) => page(`<main>${repeat(n, card)}</main>`),
  flex: (n) => page(`<main style="display: flex; flex-direction: column">${repeat(n, card)}</main>`),
  wrap: (n) => styled('main { display: flex; flex-wrap: wrap } .card { flex: 1 0 180px }', `<main>${repeat(n, card)}</main>`),
  grid: (n) => page(`<main style="display: grid; grid-template-columns: repeat(4, 1fr); gap: 4px">${repeat(n, card)}</main>`),
  table: (n) => page(`<table>${repeat(n, row)}</table>`),
  ruled: (n) => styled('table { border-collapse: collapse } td { border: 1px solid } tr:nth-child(odd) { background: #eee }',
    `<table>${repeat(n, row)}</table>`),
  floats: (n) => styled('.card { float: left; width: 180px; height: 60px } #end { clear: both }', repeat(n, card)),
  positioned: (n) => page(repeat(n, (i) => `<div style="position: absolute; top: ${i * 9}px; z-index: ${i % 97}">${word(i)}</div>`)),
  columns: (n) => page(`<main style="columns: 3">${repeat(n, card)}</main>`),
  list: (n) => page(`<ol>${repeat(n, (i) => `<li>${words(i, 4)}`)}</ol>`),
  paragraph: (n) => page(`<p>${words(0, n)}</p>`),
  spans: (n) => page(`<pre>${repeat(n, (i) => `<span class="c${i % 9}">${word(i)}</span>${i % 8 ? ' ' : '\n'}`)}</pre>`),
  'nested-flex': nest('flex'),
  'nested-grid': nest('grid'),
  form: (n) => page(`<form>${repeat(n, (i) => `<div><label for="f${i}">${word(i)}</label><input id="f${i}" name="f${i}">
    <input type="radio" name="pick" value="${i}" checked></div>`)}</form>`),
  options: (n) => page(`<select>${repeat(n, (i) => `<option value="${i}">${words(i, 2)}`)}</select>`),
  svg: (n) => page(`<svg width="700" height="500">${repeat(n, (i) => `<circle cx="${scatter(i) % 700}" cy="${i % 500}" r="3"/>`)}</svg>`),
  sheet: (n) => page(repeat(n / 10, card), `<link rel="stylesheet" href="/sheet.css/${n}">`),
  'sheet.css': (n) => ['text/css', repeat(n, rule, '\n')],
  sheets: (n) => page(repeat(n, (i) => `<style>${rule(i * 4)}</style>${card(i * 4)}`)),
  bundle: (n) => page(`<script src="/bundle.js/${n}"></script>`),
  'bundle.js': (n) => script(`const units = [${repeat(n, unit, ',')}], made = [];
    const require = (i) => made[i] ?? (units[i](made[i] = {}, require), made[i]);
    document.title = units.reduce((sum, _, i) => sum + require(i).value, 0);`),
  scripts: (n) => page(repeat(n, (i) => `<script>document.title = ${i}; document.write('<p>${word(i)}</p>')</script>`)),
  modules: (n) => page(`<script type="module" src="/modules.js/${n}"></script>`),
  'modules.js': (n) => script(`${repeat(n, (i) => `import v${i} from '/module.js/${i}';`)}
    document.title = [${repeat(n, (i) => `v${i}`, ',')}].join('').length;`),
  'module.js': (i) => script(`${i ? `import '/module.js/${i >> 1}';` : ''} export default '${word(i)}';`),
  images: (n) => page(repeat(n, (i) => `<img src="/image.png/${i}">`)),
  'image.png': picture,
  frames: (n) => page(repeat(n, (i) => `<iframe src="/blocks/${1 + i % 5}"></iframe>`)),
  data: () => page(''),
  'data.json': (n) => ['application/json', `[${repeat(n, (i) => `{"id":${i},"name":"${words(i, 6)}"}`, ',')}]`],
  logs: (n) => page(`<script>for (let i = 0; i < ${n}; i++) console.log('line', i)</script>`),
  tasks: (n) => page(`<script>for (let i = 0; i < ${n}; i++) setTimeout(() => Promise.resolve().then(() => console.log(i)))</script>`),
};

/** Serves the inputs on loopback. `url` generates one ahead of its first request. */
export async function serveInputs(folder) {
  const made = new Map();
  const make = (kind, n) => made.get(`${kind}/${n}`) ?? made.set(`${kind}/${n}`, INPUTS[kind](n)).get(`${kind}/${n}`);
  const { origin, close } = await serve(folder, (request, response, url) => {
    const [, kind, n] = url.pathname.split('/');
    if (!Object.hasOwn(INPUTS, kind)) return false;
    const [type, body] = make(kind, Number(n));
    return response.writeHead(200, { 'content-type': type }).end(body);
  });
  const url = (kind, n = 0) => {
    for (const name of [kind, `${kind}.css`, `${kind}.js`, `${kind}.json`]) if (INPUTS[name]) make(name, n);
    return `${origin}/${kind}/${n}`;
  };
  return { url, close };
}
