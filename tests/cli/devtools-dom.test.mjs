// The DOM and Accessibility domains, and Emulation's locale and time zone. REFERENCE=1 runs these against Chromium.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { load, startBrowser } from '../support/lib.mjs';

const puppeteer = await load('puppeteer-core');
process.env.TZ = 'Asia/Tokyo';
const server = await startBrowser(Boolean(process.env.REFERENCE));
const browser = await puppeteer.connect({ browserWSEndpoint: server.endpoint });
after(async () => {
  await browser.disconnect();
  await server.close();
});

async function open(t, markup) {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.setContent(`<!doctype html><title>Shop</title><body style="margin: 0">${markup}`);
  return page;
}

test('nodes can be found, described, measured and changed by id', async (t) => {
  const page = await open(t, '<div id=a style="margin: 5px; border: 2px solid; padding: 3px; width: 20px; height: 10px"> <b>x</b> </div>');
  const session = await page.createCDPSession();
  const send = (method, params) => session.send(`DOM.${method}`, params);
  const { root } = await send('getDocument');
  assert.deepEqual(root.children.map((child) => child.nodeName), ['html', 'HTML']);
  const { nodeId } = await send('querySelector', { nodeId: root.nodeId, selector: '#a' });
  const { node } = await send('describeNode', { nodeId, depth: -1 });
  assert.deepEqual([node.localName, node.childNodeCount, node.children[0].children[0].nodeValue], ['div', 1, 'x']);
  const { model } = await send('getBoxModel', { nodeId });
  assert.deepEqual([model.width, model.height, model.content], [30, 20, [10, 10, 30, 10, 30, 20, 10, 20]]);
  assert.equal((await send('getNodeForLocation', { x: 6, y: 6 })).backendNodeId, node.backendNodeId);

  await send('removeAttribute', { nodeId, name: 'style' });
  await send('setAttributeValue', { nodeId, name: 'title', value: '<t>' });
  assert.deepEqual((await send('getAttributes', { nodeId })).attributes, ['id', 'a', 'title', '<t>']);
  await send('removeNode', await send('querySelector', { nodeId, selector: 'b' }));
  assert.equal((await send('getOuterHTML', { nodeId })).outerHTML, '<div id="a" title="&lt;t&gt;">  </div>');
  await assert.rejects(send('querySelector', { nodeId, selector: '>>' }), /DOM Error/);
  await assert.rejects(send('describeNode', { backendNodeId: 999_999 }), /node/i);
});

test('the accessibility tree has roles, names and states', async (t) => {
  const page = await open(t, `<h2>Basket</h2><label>Your <b>name</b> <input value=Ada required></label>
    <input type=checkbox checked id=gift><label for=gift>Gift</label><span id=words hidden>Pay now</span>
    <button aria-labelledby=words disabled>go</button><a href="#"><img alt=Home src="data:,"> page</a>
    <button hidden>No</button><div role=button tabindex=0 aria-pressed=true title=Bold></div><input placeholder=Search type=search>`);
  const { children } = await page.accessibility.snapshot();
  const found = children.filter(({ role }) => role !== 'StaticText')
    .map(({ role, name, value, level, checked, disabled, pressed, required }) => [role, name, value ?? level ?? checked ?? disabled ?? pressed, required].join());
  assert.deepEqual(found, ['heading,Basket,2,', 'textbox,Your name,Ada,true', 'checkbox,Gift,true,', 'button,Pay now,true,', 'link,Home page,,', 'button,Bold,true,', 'searchbox,Search,,']);
  assert.equal(await page.$eval('::-p-aria([name="Gift"][role="checkbox"])', (element) => element.id), 'gift');
});

test('the locale and the time zone can be overridden', async (t) => {
  const page = await open(t, '');
  const session = await page.createCDPSession();
  const read = () => page.evaluate(() => [(1234.5).toLocaleString(), new Date(0).getHours(), new Date(0).toLocaleTimeString('en-GB')]);
  await assert.rejects(page.emulateTimezone('Mars/Base'), /Invalid timezone/);
  await page.emulateTimezone('UTC');
  assert.deepEqual(await read(), ['1,234.5', 0, '00:00:00']);
  await page.emulateTimezone('Asia/Kolkata');
  await session.send('Emulation.setLocaleOverride', { locale: 'de_DE' });
  await page.reload();
  assert.deepEqual(await read(), ['1.234,5', 5, '05:30:00']);
  await page.emulateTimezone();
  assert.deepEqual(await read(), ['1.234,5', 9, '09:00:00']);
});
