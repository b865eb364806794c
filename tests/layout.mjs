// Compares boxes and pixels with what Chromium drew at 800x600.
//   node layout.mjs [--cases DIR] [--chromium] [--record] [NAME...]
// A case is NAME.html beside NAME.json (the box of each element in its body) and NAME.png (the screenshot).
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { commandLine, load, run, serve, startBrowser, tabloop, tally } from './support/lib.mjs';

const [WIDTH, HEIGHT] = [800, 600];
const BOX_TOLERANCE = 1.5;
const BLUR_RADIUS = 3;
const PATCH = 24;
// The share of pixels that may differ: of the image, of its non-white area, and of any one patch.
const [MAX_OF_IMAGE, MAX_OF_INK, MAX_OF_PATCH] = [0.02, 0.08, 0.9];
const BOXES = `JSON.stringify(Array.from(document.body.querySelectorAll('*'), (element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  const name = element.localName + (element.id ? '#' + element.id : '');
  return [name, ...[x, y, width, height].map((length) => Math.round(length * 100) / 100)];
}))`;

const pixelmatch = await load('pixelmatch');
const { PNG } = await load('pngjs');

async function startChromium() {
  const { endpoint, close } = await startBrowser(true);
  const browser = await (await load('puppeteer-core')).connect({ browserWSEndpoint: endpoint });
  const page = await browser.newPage();
  await page.setViewport({ width: WIDTH, height: HEIGHT });
  const render = async (url) => {
    await page.goto(url);
    return { boxes: JSON.parse(await page.evaluate(BOXES)), png: Buffer.from(await page.screenshot()) };
  };
  return { render, close: () => browser.disconnect().then(close) };
}

function startTabloop() {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tabloop-layout-'));
  const render = async (url) => {
    const file = path.join(scratch, `${path.basename(url)}.png`);
    const { status, signal, stdout, stderr } = await run(tabloop, [
      'run', '--viewport', `${WIDTH}x${HEIGHT}`, '--eval', BOXES, '--screenshot', file, url,
    ]);
    if (status !== 0) throw new Error(`tabloop ended with ${signal ?? status}: ${stderr.slice(-500)}`);
    return { boxes: JSON.parse(stdout.trimEnd().split('\n').at(-1)), png: fs.readFileSync(file) };
  };
  return { render, close: () => fs.rmSync(scratch, { recursive: true }) };
}

function compareBoxes(expected, actual) {
  if (actual.length !== expected.length) return [`expected ${expected.length} elements, got ${actual.length}`];
  const wrong = expected.flatMap(([name, ...box], index) => {
    const [otherName, ...other] = actual[index];
    if (otherName !== name) return `element ${index + 1}: expected ${name}, got ${otherName}`;
    const near = (length, i) => Number.isFinite(other[i]) && Math.abs(length - other[i]) <= BOX_TOLERANCE;
    return box.every(near) ? [] : `element ${index + 1}, ${name}: expected [${box.join(', ')}], got [${other.join(', ')}]`;
  });
  return wrong.length ? [`${wrong.length} of ${expected.length} boxes [x, y, width, height] are wrong`, ...wrong.slice(0, 5)] : [];
}

/** A box blur, after which two rasterisers' text looks alike but missing text still stands out. */
function blur(pixels) {
  const pass = (source, step) => {
    const target = new Uint8ClampedArray(source.length);
    const reach = BLUR_RADIUS * step;
    const sums = new Int32Array(step);
    for (let i = 0, lane = 0; i < source.length; i++, lane = lane + 1 < step ? lane + 1 : 0) {
      if (i >= reach + step && i < source.length - reach) {
        sums[lane] += source[i + reach] - source[i - reach - step];
      } else {
        sums[lane] = 0;
        for (let at = i - reach; at <= i + reach; at += step) sums[lane] += source[at >= 0 && at < source.length ? at : i];
      }
      target[i] = sums[lane] / (2 * BLUR_RADIUS + 1);
    }
    return target;
  };
  return pass(pass(pixels, 4), 4 * WIDTH);
}

function comparePixels(expectedPng, actualPng) {
  const { width, height, data } = PNG.sync.read(actualPng);
  if (width !== WIDTH || height !== HEIGHT) return [`the screenshot is ${width}x${height}`];
  const sharp = PNG.sync.read(expectedPng).data;
  if (sharp.equals(data)) return [];
  const expected = blur(sharp);
  const actual = blur(data);
  const differing = (pixels, windowSize) => (
    pixelmatch(expected, pixels, null, WIDTH, HEIGHT, { threshold: 0.1, includeAA: true, windowSize })
  );
  const ink = differing(new Uint8Array(expected.length).fill(255));
  const allowed = Math.floor(Math.min(MAX_OF_IMAGE * WIDTH * HEIGHT, MAX_OF_INK * ink));
  const count = differing(actual);
  if (count > allowed) return [`${count} pixels differ, and at most ${allowed} may`];
  if (differing(actual, PATCH) > MAX_OF_PATCH * PATCH ** 2) return [`a whole patch of ${PATCH}x${PATCH} pixels differs`];
  return [];
}

const options = commandLine('layout');
const names = fs.readdirSync(options.cases).filter((file) => file.endsWith('.html'))
  .map((file) => path.basename(file, '.html')).filter(options.wanted).sort();
const server = await serve(options.cases);
const browser = options.chromium || options.record ? await startChromium() : startTabloop();
const results = tally();
for (const name of names) {
  const stem = path.join(options.cases, name);
  try {
    const { boxes, png } = await browser.render(`${server.origin}/${name}.html`);
    if (options.record) {
      fs.writeFileSync(`${stem}.json`, `[\n${boxes.map((box) => JSON.stringify(box)).join(',\n')}\n]\n`);
      fs.writeFileSync(`${stem}.png`, PNG.sync.write(PNG.sync.read(png), { colorType: 2, deflateStrategy: 0 }));
    }
    results.add(name, [
      ...compareBoxes(JSON.parse(fs.readFileSync(`${stem}.json`, 'utf8')), boxes),
      ...comparePixels(fs.readFileSync(`${stem}.png`), png),
    ].join('\n'));
  } catch (error) {
    results.add(name, error.message);
  }
}
await browser.close();
server.close();
results.finish();
