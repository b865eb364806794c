// Trusted input through Puppeteer. With REFERENCE=1 the same expectations are held against Chromium.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import { load, root, scratchDir, serve, startBrowser } from '../support/lib.mjs';

const RECORDER = `<script>
  var seen = [];
  function watch(types, describe = (event) => event.target.id) {
    for (const type of types.split(' ')) document.addEventListener(type, (event) => seen.push(type + ' ' + describe(event)), true);
  }
</script>`;

const site = await serve(root, (request, response, url) => url.pathname === '/page' &&
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' })
    .end(`<!doctype html>${RECORDER}${url.searchParams.get('markup')}`));
const server = await startBrowser(Boolean(process.env.REFERENCE));
const browser = await (await load('puppeteer-core')).connect({ browserWSEndpoint: server.endpoint });
after(async () => {
  await browser.disconnect();
  await server.close();
  site.close();
});

async function open(t, markup, script = '') {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.goto(`${site.origin}/page?${new URLSearchParams({ markup })}`);
  await page.evaluate(script);
  return page;
}

const seen = (page) => page.evaluate('seen.splice(0)');

/** Presses keys such as 'Control+a' in turn. */
async function press(page, ...chords) {
  for (const chord of chords) {
    const keys = chord.split('+');
    for (const key of keys) await page.keyboard.down(key);
    for (const key of keys.reverse()) await page.keyboard.up(key);
  }
}

test('a click fires pointer, mouse and focus events in order', async (t) => {
  const page = await open(t, '<div id=outer><button id=one>1</button></div><button id=two>2</button>');
  await page.hover('#two');
  await page.evaluate(`watch('pointerout pointerover mouseout mouseleave mouseover mouseenter pointerdown mousedown focus pointerup mouseup click')`);
  await page.click('#one');
  assert.deepEqual(await seen(page), ['pointerout two', 'pointerover one', 'mouseout two', 'mouseleave two',
    'mouseover one', 'mouseenter outer', 'mouseenter one',
    'pointerdown one', 'mousedown one', 'focus one', 'pointerup one', 'mouseup one', 'click one']);
  assert.deepEqual(await page.evaluate(`[':hover', ':focus', ':focus-visible', ':active'].map((state) => one.matches(state))`),
    [true, true, false, false]);
});

test('a press and a release on different elements click their common ancestor', async (t) => {
  const page = await open(t, '<div id=both><p id=one>1</p><p id=two>2</p></div>', `watch('click')`);
  await page.hover('#one');
  await page.mouse.down();
  await page.hover('#two');
  await page.mouse.up();
  assert.deepEqual(await seen(page), ['click both']);
});

test('a cancelled mousedown keeps the focus, and a disabled button hears no click', async (t) => {
  const page = await open(t, '<input id=field><button id=tool onmousedown="return false">t</button><button id=off disabled><b>o</b></button>',
    `field.focus(); watch('click')`);
  await page.click('#tool');
  assert.equal(await page.evaluate('document.activeElement.id'), 'field');
  await page.click('#off');
  assert.deepEqual(await seen(page), ['click tool']);
});

test('a captured pointer keeps reporting to its captor', async (t) => {
  const page = await open(t, '<p id=grip onpointerdown="setPointerCapture(event.pointerId)">grip</p><p id=other>other</p>');
  await page.hover('#grip');
  await page.evaluate(`watch('pointermove pointerup lostpointercapture')`);
  await page.mouse.down();
  await page.hover('#other');
  await page.mouse.up();
  assert.deepEqual(await seen(page), ['pointermove grip', 'pointerup grip', 'lostpointercapture grip']);
});

test('typing fires key and input events, and change when the field is left', async (t) => {
  const page = await open(t, '<input id=field maxlength=2><input id=next>',
    `watch('keydown keypress beforeinput input keyup change', (event) => event.inputType ?? event.keyCode ?? field.value)`);
  await page.type('#field', 'a');
  assert.deepEqual(await seen(page), ['keydown 65', 'keypress 97', 'beforeinput insertText', 'input insertText', 'keyup 65']);
  await page.keyboard.type('bc');
  await seen(page);
  await press(page, 'Tab');
  assert.deepEqual(await seen(page), ['keydown 9', 'change ab', 'keyup 9']);
});

test('editing keys move, select, delete, cut and paste', async (t) => {
  const page = await open(t, '<textarea id=note></textarea>');
  await page.type('#note', 'one two\nthree');
  await page.keyboard.sendCharacter('👍🏽');
  await press(page, 'Backspace', 'ArrowUp', 'End', 'Control+Backspace', 'Shift+Home', 'Control+x', 'Delete', 'End', 'Control+v');
  assert.equal(await page.evaluate('note.value'), 'threeone ');
  await page.click('#note', { count: 3 });
  await page.keyboard.type('new');
  assert.equal(await page.evaluate('note.value'), 'new');
});

test('a number field hides half-typed text from its value', async (t) => {
  const page = await open(t, '<input id=count type=number>');
  await page.type('#count', 'x1e');
  assert.deepEqual(await page.evaluate('[count.value, count.validity.badInput]'), ['', true]);
  await press(page, '1', 'ArrowUp');
  assert.equal(await page.evaluate('count.value'), '11');
});

test('dates, times and choices can be typed', async (t) => {
  const page = await open(t, '<input id=day type=date><input id=hour type=time><select id=menu><option>-<option>Red<option>Grey<option>Green</select>');
  await page.type('#day', '01312024');
  await page.type('#hour', '0930PM');
  await page.type('#menu', 'Green');
  assert.deepEqual(await page.evaluate('[day.value, hour.value, menu.value]'), ['2024-01-31', '21:30', 'Green']);
});

test('a control that is disabled loses the focus', async (t) => {
  const page = await open(t, '<button id=once onclick="this.disabled = true">go</button>');
  await page.click('#once');
  await page.waitForFunction('document.activeElement === document.body');
  assert.equal(await page.evaluate(`once.matches(':focus')`), false);
});

test('Tab follows tabindex, enters frames and shadow trees, and skips what cannot be focused', async (t) => {
  const page = await open(t, `<input id=a><input id=first tabindex=1><input disabled><input tabindex=-1><input hidden>
    <input type=radio name=r><input id=picked type=radio name=r checked>
    <div id=host><template shadowrootmode=open><button></button></template></div>
    <iframe id=frame srcdoc="<input id=inner>"></iframe><a id=link href=#>link</a>`);
  const order = [];
  for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Shift+Tab']) {
    await press(page, key);
    order.push(await page.evaluate('(document.activeElement.contentDocument ?? document).activeElement.id'));
  }
  assert.deepEqual(order, ['first', 'a', 'picked', 'host', 'inner', 'link', 'inner']);
});

test('keys work checkboxes, radio buttons, selects and sliders', async (t) => {
  const page = await open(t, `<input id=tick type=checkbox><input type=radio name=r checked><input id=second type=radio name=r>
    <select id=menu><option>ant<option disabled>bee<option>cat<option>dog</select><input id=slider type=range step=10>`,
  `watch('change', ({ target }) => target.id + ' ' + target.value)`);
  await press(page, 'Tab', 'Space', 'Tab', 'ArrowDown', 'Tab', 'ArrowDown', 'd', 'Tab', 'ArrowRight');
  assert.deepEqual(await seen(page), ['change tick on', 'change second on', 'change menu cat', 'change menu dog', 'change slider 60']);
});

test('Enter submits a form in its own encoding', async (t) => {
  const page = await open(t, '<form action=/echo method=post accept-charset=windows-1252><input id=q name=q><button name=go value=1></button></form>');
  await page.type('#q', 'é ☃');
  const [response] = await Promise.all([page.waitForNavigation(), press(page, 'Enter')]);
  assert.equal((await response.json()).body, 'q=%E9+%26%239731%3B&go=1');
});

test('a file chooser fills its input, also one that is in no document', async (t) => {
  const file = path.join(scratchDir(t, { 'my notes.txt': 'sown' }), 'my notes.txt');
  const page = await open(t, `<form action=/echo method=post enctype=multipart/form-data><input id=upload type=file name=f></form>
    <button id=ask onclick="pick()">pick</button>`, `function pick() {
      const input = Object.assign(document.createElement('input'), { type: 'file' });
      input.onchange = () => seen.push(input.files[0].name);
      input.click();
    }`);
  for (const selector of ['#ask', '#upload']) {
    const [chooser] = await Promise.all([page.waitForFileChooser(), page.click(selector)]);
    await chooser.accept([file]);
  }
  assert.deepEqual(await seen(page), ['my notes.txt']);
  const [response] = await Promise.all([page.waitForNavigation(), page.evaluate('upload.form.submit()')]);
  assert.match((await response.json()).body, /name="f"; filename="my notes.txt"\r\nContent-Type: text\/plain\r\n\r\nsown\r\n/);
});

test('contenteditable takes text, paragraphs and deletions', async (t) => {
  const page = await open(t, '<div id=editor contenteditable></div>');
  const markup = () => page.evaluate('editor.innerHTML');
  await page.type('#editor', 'a b\ncd');
  assert.equal(await markup(), 'a b<div>cd</div>');
  await press(page, 'Home', 'Backspace');
  assert.equal(await page.evaluate('editor.innerText'), 'a bcd');
  await press(page, 'Control+a');
  await page.keyboard.type('x');
  assert.equal(await markup(), 'x');
});

test('a click puts the caret where it lands', async (t) => {
  const page = await open(t, `<div id=editor contenteditable><p id=upper>one <b id=bold>two</b></p><p>three</p></div>
    <input id=field value=mmmmmmmm style="font: 20px monospace">`);
  await page.click('#upper');
  await page.keyboard.type('!');
  await page.click('#bold', { count: 2, offset: { x: 8, y: 8 } });
  await page.keyboard.type('2');
  await page.click('#field', { offset: { x: 40, y: 10 } });
  assert.deepEqual(await page.evaluate('[editor.innerText, field.selectionStart]'), ['one 2!\n\nthree', 3]);
});

test('Escape closes a modal dialog, and a click outside closes a popover', async (t) => {
  const page = await open(t, '<dialog id=box>box</dialog><div id=tip popover>tip</div>', 'box.showModal()');
  await press(page, 'Escape');
  await page.evaluate('tip.showPopover()');
  await page.mouse.click(5, 5);
  assert.deepEqual(await page.evaluate(`[box.open, tip.matches(':popover-open')]`), [false, false]);
});

test('the wheel scrolls the box under the pointer', async (t) => {
  const page = await open(t, '<div id=pane style="height: 50px; overflow: auto"><p style="height: 500px"></p></div>');
  await page.hover('#pane');
  await page.mouse.wheel({ deltaY: 120 });
  await page.waitForFunction('pane.scrollTop === 120');
  assert.equal(await page.evaluate('scrollY'), 0);
});

test('a tap is a touch and then a click', async (t) => {
  const page = await open(t, '<button id=target>tap</button>',
    `watch('pointerdown touchstart touchend mousedown click', (event) => event.touches?.length ?? event.pointerType)`);
  await page.tap('#target');
  await page.waitForFunction('seen.length === 5');
  assert.deepEqual(await seen(page), ['pointerdown touch', 'touchstart 1', 'touchend 0', 'mousedown undefined', 'click touch']);
});

test('a listener may remove the element or the frame that is being used', async (t) => {
  const page = await open(t, `<input id=field onkeydown="this.remove()"><button id=gone onmousedown="this.remove()">b</button>
    <iframe id=frame srcdoc="<body style='height: 100vh' onpointerdown='frameElement.remove()'>"></iframe>`);
  await page.type('#field', 'ab');
  await page.click('#gone');
  await page.click('#frame');
  assert.equal(await page.evaluate('document.body.childElementCount'), 0);
});
