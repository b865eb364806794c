// Screenshots, web fonts and emulation, from the command line and through Puppeteer.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { load, run, scratchDir, serve, startBrowser, tabloop } from '../support/lib.mjs';

const { PNG } = await load('pngjs');
const MONOSPACE_FILE = ['liberation', 'liberation2']
  .map((folder) => `/usr/share/fonts/truetype/${folder}/LiberationMono-Regular.ttf`).find(fs.existsSync);
const [RED, BLUE, WHITE] = ['ff0000ff', '0000ffff', 'ffffffff'];

function picture(bytes) {
  const { width, height, data } = PNG.sync.read(Buffer.from(bytes));
  return { size: [width, height], at: (x, y) => data.toString('hex', (y * width + x) * 4, (y * width + x + 1) * 4) };
}

/** Runs page.html out of `files`, and gives the result with the screenshot's bytes. */
async function shoot(t, files, args = [], name = 'shot.png') {
  const dir = scratchDir(t, files);
  const file = path.join(dir, name);
  const result = await run(tabloop, ['run', '--screenshot', file, ...args, path.join(dir, 'page.html')]);
  return { ...result, bytes: fs.existsSync(file) ? fs.readFileSync(file) : null };
}

function solidPng(width, height, hex) {
  const png = new PNG({ width, height });
  png.data.fill(hex, 'hex');
  return PNG.sync.write(png);
}

/** Packs a TrueType file as WOFF2, with no table transformed. */
function woff2(font) {
  const tables = Array.from({ length: font.readUInt16BE(4) }, (_, i) => {
    const [offset, length] = [20, 24].map((field) => font.readUInt32BE(field + 16 * i));
    return { tag: font.toString('latin1', 12 + 16 * i, 16 + 16 * i), data: font.subarray(offset, offset + length) };
  });
  const base128 = (number, flag = 0) => [...number > 127 ? base128(number >> 7, 128) : [], number & 127 | flag];
  const directory = Buffer.from(tables.flatMap(({ tag, data }) => (
    [/glyf|loca/.test(tag) ? 0xff : 0x3f, ...Buffer.from(tag, 'latin1'), ...base128(data.length)]
  )));
  const body = zlib.brotliCompressSync(Buffer.concat(tables.map(({ data }) => data)), {
    params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 },
  });
  const file = Buffer.concat([Buffer.alloc(48), directory, body], (48 + directory.length + body.length + 3) & ~3);
  file.write('wOF2');
  [0x10000, file.length, tables.length << 16, font.length, body.length].forEach((value, i) => file.writeUInt32BE(value, 4 + 4 * i));
  return file;
}

async function newPage(t, files) {
  const site = await serve(scratchDir(t, files));
  const server = await startBrowser(false);
  const browser = await (await load('puppeteer-core')).connect({ browserWSEndpoint: server.endpoint });
  t.after(() => browser.disconnect().then(server.close).then(site.close));
  return { page: await browser.newPage(), origin: site.origin };
}

const TALL = `<!doctype html><body style="margin: 0"><div style="height: 39990px"></div>
  <div style="height: 10px; background: red"></div><div style="position: fixed; top: 0; padding: 5px; background: blue"></div>`;

test('a screenshot shows the viewport where it is scrolled to', async (t) => {
  const shot = picture((await shoot(t, { 'page.html': `${TALL}<script>scrollTo(0, 1e6)</script>` }, ['--viewport', '100x50'])).bytes);
  assert.deepEqual([shot.size, shot.at(2, 2), shot.at(50, 39), shot.at(50, 40)], [[100, 50], BLUE, WHITE, RED]);
});

test('a full page may be taller than one cairo surface', async (t) => {
  const shot = picture((await shoot(t, { 'page.html': TALL }, ['--viewport', '100x50', '--full-page'])).bytes);
  assert.deepEqual([shot.size, shot.at(2, 2), shot.at(50, 39989), shot.at(50, 39990)], [[100, 40000], BLUE, WHITE, RED]);
});

test("the file's name picks the format", async (t) => {
  assert.equal((await shoot(t, { 'page.html': 'x' }, [], 'a.JPG')).bytes.toString('hex', 0, 3), 'ffd8ff');
  assert.equal((await shoot(t, { 'page.html': 'x' }, [], 'a.webp')).bytes.toString('latin1', 8, 12), 'WEBP');
});

test('shapes and strokes far larger than the picture are drawn', async (t) => {
  const { bytes } = await shoot(t, { 'page.html': `<body style="margin: 0">
    <svg width="100" height="50" style="display: block"><rect width="20" height="20" stroke="red" stroke-width="1e9"/></svg>
    <svg width="100" height="50" style="display: block"><rect x="-1e8" width="3e8" height="1e8" fill="blue" stroke="blue" stroke-dasharray="1e-3"/></svg>` });
  assert.deepEqual([picture(bytes).at(90, 40), picture(bytes).at(90, 90)], [RED, BLUE]);
});

test('a screenshot past the limit is refused, and leaves no file', async (t) => {
  const { status, stderr, bytes } = await shoot(t, { 'page.html': '<body style="margin: 0; height: 160001px">' }, ['--full-page']);
  assert.deepEqual([status, bytes], [4, null]);
  assert.match(stderr, /800x160001 pixels, past the limit of 128 megapixels/);
});

test('an image past the limit fails with a warning, and the page goes on', async (t) => {
  const huge = solidPng(1, 1, RED);
  huge.writeUInt32BE(20000, 16);
  huge.writeUInt32BE(20000, 20);
  const { status, stdout, stderr } = await shoot(t, { 'page.html': '<img src="huge.png" onerror="console.log(event.type)">', 'huge.png': huge });
  assert.deepEqual([status, stdout], [0, 'error\n']);
  assert.match(stderr, /huge\.png: the image is 20000x20000 pixels, past the limit/);
});

test('CSS images are there by the time of the screenshot', async (t) => {
  const shot = picture((await shoot(t, {
    'page.html': `<!doctype html><style>html { background: url("a b.png") } body { margin: 0 }
      body::before { content: url(blue.png); float: left }</style><body>`,
    'a b.png': solidPng(2, 2, RED),
    'blue.png': solidPng(9, 9, BLUE),
  })).bytes);
  assert.deepEqual([shot.at(8, 8), shot.at(9, 8), shot.at(799, 599)], [BLUE, RED, RED]);
});

test('a lazy image loads only once it is near the viewport', async (t) => {
  const { stdout } = await shoot(t, {
    'page.html': `<div style="height: 5000px"></div><img loading="lazy" src="a.png" onload="console.log('image')">
      <script>onload = () => setTimeout(() => { console.log('scroll'); scrollTo(0, 4000); }, 100)</script>`,
    'a.png': solidPng(1, 1, RED),
  });
  assert.equal(stdout, 'scroll\nimage\n');
});

test('a WOFF2 font is in use by the load event', async (t) => {
  const { stdout } = await shoot(t, {
    'page.html': `<style>@font-face { font-family: Packed; src: url(cut.woff2), url(whole.woff2) }</style>
      <span id="text" style="font: 100px Packed, serif">iii</span><script>onload = () => console.log(text.offsetWidth)</script>`,
    'cut.woff2': woff2(fs.readFileSync(MONOSPACE_FILE)).subarray(0, 5000),
    'whole.woff2': woff2(fs.readFileSync(MONOSPACE_FILE)),
  });
  assert.equal(stdout, '180\n');
});

test('extreme values and references that multiply spoil nothing else in the picture', async (t) => {
  const doubling = Array.from({ length: 40 }, (_, i) => `<g id="g${i + 1}"><use href="#g${i}"/><use href="#g${i}"/></g>`).join('');
  const styles = [
    'transform: scale(1e-30)', 'transform: scale(1e30) translate(1e9px)', 'box-shadow: 0 0 1e9px 1e9px', 'filter: blur(1e9px)',
    'background: radial-gradient(0 0, red, blue) 0 0 / 0.001px 0.001px', 'font-size: 1e9px', 'border: 1e9px dotted',
    'width: 1e9px; background: repeating-linear-gradient(red 0, blue 0); border: 1px dashed; text-decoration: wavy underline',
  ];
  const { status, bytes } = await shoot(t, {
    'page.html': `<!doctype html>${styles.map((style) => `<div style="position: absolute; ${style}">x</div>`).join('')}
      <svg><defs><path id="g0" d="M0 0"/>${doubling}</defs><use href="#g40"/><use id="self" href="#self"/>
      <path d="M0 0L1e30 9" stroke="red" stroke-dasharray="1e-9"/></svg>
      <div style="position: absolute; inset: 0; background: blue"></div>`,
  }, ['--viewport', '100x100']);
  assert.deepEqual([status, picture(bytes).at(50, 50)], [0, BLUE]);
});

test('columns that hold other boxes, and a wave too long to draw, spoil nothing', async (t) => {
  const shot = await shoot(t, { 'page.html': `<body style="background: red">
    <div style="display: table-column-group"><button style="display: table-column"></button><svg style="display: table-column"/></div>
    <div style="scale: 1e-38; text-decoration: underline wavy; letter-spacing: 1e38px; font-size: 0">word word</div>` }, ['--memory-limit', '200']);
  assert.deepEqual([shot.status, picture(shot.bytes).at(400, 300)], [0, RED]);
});

test('Puppeteer gets clipped, scaled and transparent screenshots', async (t) => {
  const { page } = await newPage(t, {});
  await page.setViewport({ width: 100, height: 80, deviceScaleFactor: 2 });
  await page.setContent('<div style="position: absolute; top: 200px; left: 10px; padding: 10px; background: red"></div>');
  assert.deepEqual(picture(await page.screenshot()).size, [200, 160]);
  const shot = picture(await page.screenshot({ clip: { x: 0, y: 200, width: 20, height: 10 }, omitBackground: true }));
  assert.deepEqual([shot.size, shot.at(19, 0), shot.at(20, 0)], [[40, 20], '00000000', RED]);
});

test("a mobile device's layout follows the viewport <meta>", async (t) => {
  const { page, origin } = await newPage(t, { 'old.html': 'x', 'new.html': '<meta name="viewport" content="width=device-width, initial-scale=1">x' });
  await page.setViewport({ width: 400, height: 700, isMobile: true, hasTouch: true });
  for (const [name, width] of [['old', 980], ['new', 400], ['old', 980]]) {
    await page.goto(`${origin}/${name}.html`);
    assert.deepEqual(await page.evaluate('[innerWidth, screen.width, matchMedia("(pointer: coarse)").matches]'), [width, 400, true]);
    assert.deepEqual(picture(await page.screenshot()).size, [400, 700]);
  }
});

test('emulated media reach styles, and a new size fires resize', async (t) => {
  const { page } = await newPage(t, {});
  await page.setContent('<style>@media (prefers-color-scheme: dark) { html { background: blue } }</style>');
  await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: 'dark' }]);
  assert.equal(picture(await page.screenshot()).at(0, 0), BLUE);
  await page.evaluate('void (window.resized = new Promise((resolve) => { onresize = () => resolve(innerWidth); }))');
  await page.setViewport({ width: 321, height: 200 });
  assert.equal(await page.evaluate('resized'), 321);
});
