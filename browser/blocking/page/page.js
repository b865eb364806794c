/* global byId, make, tinted */
export {};

/**
 * @typedef {{ name: string, ph: string, tid: number, ts: number, dur?: number, args?: any }} TraceEvent
 * @typedef {{ start: number, end: number, label: string, hue: string, row?: number }} Bar
 * @typedef {{ name: string, bars: Bar[], kind?: string }} Lane
 */
/** @type {{ report: any, filmstrip: { ts: number, jpeg: string }[], events: TraceEvent[] }} */
const { report, filmstrip, events } = JSON.parse(byId('data').textContent ?? '');

const LONG_TASK_MS = 50;
const MIN_LABELLED_PERCENT = 3; // A narrower bar would show only part of a letter or two.
const MAX_REQUESTS = 200;
/** @type {Record<string, string>} */
const HUES = {
  Task: 'task', EvaluateScript: 'tick', Compile: 'tick', Microtasks: 'microtask', ForcedLayout: 'render', Style: 'render',
  Layout: 'render', Paint: 'render', ParseHTML: 'output', ParseCSS: 'output', Pause: 'quiet', CollectGarbage: 'quiet',
};

const milestones = (/** @type {string} */ label) => events.filter(({ name, args }) => name === 'Milestone' && args.label === label);
const [start] = milestones('navigationStart');
const msAt = (/** @type {number} */ ts) => (ts - start.ts) / 1000;
const inMs = (/** @type {number} */ ms) => `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms`;
const fileOf = (/** @type {string} */ url) => url.replace(/[?#].*/, '').split('/').pop() || url;
const measuredMs = msAt(milestones('rest').at(-1)?.ts ?? start.ts);

/** @param {any} place @returns {string} */
function describe(place) {
  const { line, column } = place.original ?? place;
  const file = place.original?.source ?? fileOf(place.url);
  if (!file) return "the browser's own work";
  const own = place.nearestOwnFrame ? `\ncalled from ${describe(place.nearestOwnFrame)}` : '';
  return `${place.original?.function ?? place.function} ${file}${line ? `:${line}:${column}` : ''}${own}`.trim();
}

/** @param {TraceEvent} event @param {string} label @param {string} hue @returns {Bar} */
const barOf = ({ ts, dur = 0 }, label, hue) => ({ start: msAt(ts), end: msAt(ts + dur), label, hue });
const spans = events.filter(({ dur, ts }) => dur !== undefined && ts + dur >= start.ts && msAt(ts) <= measuredMs)
  .sort((a, b) => a.ts - b.ts || (b.dur ?? 0) - (a.dur ?? 0));

/** @param {TraceEvent} event */
function threadBar(event) {
  const { name, args } = event;
  const bar = barOf(event, name === 'Task' ? args.label : `${name} ${fileOf(args.url ?? args.label ?? '')}`.trim(), HUES[name]);
  const long = name === 'Task' && event.tid === start.tid && bar.end - bar.start > LONG_TASK_MS
    && report.longTasks.find((/** @type {any} */ task) => Math.abs(task.startMs - bar.start) < 1);
  return long ? { ...bar, label: `${long.source}: ${describe(long)}`, hue: 'error' } : bar;
}

/** A bar goes one row below each that it lies inside. @param {Bar[]} bars */
function nested(bars) {
  /** @type {Bar[]} */
  const open = [];
  return bars.map((bar) => {
    while (open.length > 0 && open[open.length - 1].end <= bar.start) open.pop();
    return { ...bar, row: open.push(bar) - 1 };
  });
}

/** @returns {Lane[]} */
function buildLanes() {
  const threads = events.filter(({ ph }) => ph === 'M').sort((a, b) => Number(b.tid === start.tid) - Number(a.tid === start.tid));
  const lanes = threads.map(({ tid, args }) => {
    const own = spans.filter((span) => span.tid === tid);
    const bars = nested(own.filter(({ name }) => HUES[name]).map(threadBar));
    const requests = own.filter(({ name }) => name === 'Request' && tid !== start.tid).map((span) => barOf(span, fileOf(span.args.url), 'quiet'));
    return { name: args.name, bars: bars.length > 0 ? bars : requests };
  }).filter(({ bars }) => bars.length > 0);
  const lock = spans.flatMap((span) => {
    if (span.name === 'Task' && span.tid === start.tid) return [barOf(span, 'held by js', 'task')];
    if (span.name === 'LockHold') return [barOf(span, 'held by render', 'render')];
    return span.name === 'LockWait' && span.tid !== start.tid ? [{ ...barOf(span, 'render waits', 'error'), row: 1 }] : [];
  });
  const blocking = new Set(spans.filter(({ name }) => name === 'Blocking').map(({ args }) => args.url));
  const requests = spans.filter(({ name }) => name === 'Request').slice(0, MAX_REQUESTS).map((span) => {
    const { url, category, value, text } = span.args;
    const label = `${blocking.has(url) ? 'blocking ' : ''}${category}, ${value ?? text}`;
    return { name: fileOf(url), kind: 'request', bars: [barOf(span, label, blocking.has(url) ? 'error' : 'quiet')] };
  });
  return [...lanes, { name: 'page lock', bars: lock }, ...requests];
}

const lanes = buildLanes();
const whole = { from: 0, to: lanes.flatMap(({ bars }) => bars).reduce((last, bar) => (bar.label !== 'command' && bar.end - bar.start > 0.05 ? Math.max(last, bar.end) : last), 1) * 1.04 };
let view = whole;
const percent = (/** @type {number} */ ms) => (ms - view.from) / (view.to - view.from) * 100;

/** @param {HTMLElement} element @param {number} ms */
function placed(element, ms) {
  element.style.left = `${percent(ms)}%`;
  return element;
}

/** Of bars too thin to tell apart, one stands for all. @param {Lane} lane */
function drawLane({ name, bars, kind = '' }) {
  const track = make('div', { className: 'track' });
  /** @type {number[]} */
  const drawnTo = [];
  for (const { start: from, end, label, hue, row = 0 } of bars) {
    if (end < view.from || from > view.to || percent(end) < (drawnTo[row] ?? -1) + 0.05) continue;
    drawnTo[row] = percent(end);
    const left = Math.max(from, view.from);
    const title = `${label}: ${inMs(end - from)}, from ${inMs(from)}`;
    const width = percent(Math.min(end, view.to)) - percent(left);
    const text = width < MIN_LABELLED_PERCENT ? '' : label;
    const bar = track.appendChild(tinted(placed(make('div', { className: 'bar', title }, text), left), hue));
    bar.style.width = `${width}%`;
    bar.style.setProperty('--row', `${row}`);
  }
  track.style.setProperty('--rows', `${Math.max(drawnTo.length, 1)}`);
  return make('div', { className: `lane ${kind}` }, make('b', { title: name }, name), track);
}

function drawAxis() {
  const rough = (view.to - view.from) / 8;
  const step = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(rough))).find((each) => each >= rough) ?? rough;
  const track = make('div', { className: 'track' });
  track.style.setProperty('--rows', '2');
  for (let at = Math.ceil(view.from / step) * step; percent(at) < 100 - 2 * MIN_LABELLED_PERCENT; at += step) {
    track.appendChild(placed(make('span', { className: 'tick' }, `${+at.toFixed(3)} ms`), at)).style.setProperty('--row', '1');
  }
  return make('div', { className: 'lane axis' }, make('b', {}), track);
}

/** @param {{ from: number, to: number }} range */
function show(range) {
  view = range;
  const moments = [...milestones('firstContentfulPaint').slice(0, 1), ...milestones('click')].map(({ ts, args }) =>
    tinted(placed(make('div', { className: 'moment' }, args.text ? `click ${args.text}` : 'first contentful paint'), msAt(ts)), args.text ? 'microtask' : 'output'));
  byId('timeline').replaceChildren(drawAxis(), ...lanes.map(drawLane), make('div', { id: 'overlay' }, ...moments));
  byId('whole').hidden = view === whole;
}

/** @param {PointerEvent} event */
function pointedMs({ clientX }) {
  const { left, width } = byId('overlay').getBoundingClientRect();
  return view.from + Math.min(Math.max((clientX - left) / width, 0), 1) * (view.to - view.from);
}

/** @param {PointerEvent} down */
function selectRange(down) {
  const anchor = pointedMs(down);
  const selection = byId('overlay').appendChild(make('div', { id: 'selection' }));
  const rangeTo = (/** @type {PointerEvent} */ event) => ({ from: Math.min(anchor, pointedMs(event)), to: Math.max(anchor, pointedMs(event)) });
  document.onpointermove = (event) => {
    const { from, to } = rangeTo(event);
    placed(selection, from).style.width = `${percent(to) - percent(from)}%`;
  };
  document.onpointerup = (event) => {
    const range = rangeTo(event);
    document.onpointermove = document.onpointerup = null;
    show(percent(range.to) - percent(range.from) > 1 ? range : view);
  };
}

/** @param {string} title @param {string[]} headings @param {any[]} items @param {(item: any) => string[]} cells */
function table(title, headings, items, cells) {
  const row = (/** @type {string} */ tag, /** @type {string[]} */ texts) => make('tr', {}, ...texts.map((text) => make(tag, {}, text)));
  const sorted = items.toSorted((a, b) => b.durationMs - a.durationMs || 0);
  return items.length === 0 ? '' : make('section', {}, make('h2', {}, title), make('table', {}, row('th', headings), ...sorted.map((item) => row('td', cells(item)))));
}

function drawSummary() {
  const { conditions, runs } = report;
  const alerts = [...report.gate?.failures ?? report.problems, ...report.errors];
  byId('url').textContent = report.url;
  byId('cause').textContent = report.problems.length > 0 ? 'The page is broken, so these figures say little.'
    : report.worstCause?.text ?? 'Nothing kept the page from painting for 50 ms or more.';
  byId('advice').textContent = report.worstCause?.advice ?? '';
  byId('alerts').append(...alerts.map((text) => make('li', {}, text)));
  byId('figures').append(...[
    ['firstContentfulPaintMs', 'First contentful paint'], ['totalBlockingTimeMs', 'Total blocking time'], ['longestTaskMs', 'Longest task'],
    ['longestFrameGapMs', 'Longest frame gap'], ['renderLockWaitMs', 'Waiting for script'], ['slowestInputMs', 'Slowest input to paint'],
  ].filter(([key]) => report[key] !== null).map(([key, title]) => {
    const spread = report.spread?.[key];
    const range = spread ? make('small', {}, ` ${Math.round(spread.min)} to ${Math.round(spread.max)}`) : '';
    return make('div', {}, make('dt', {}, title), make('dd', {}, inMs(report[key]), range));
  }));
  byId('conditions').textContent = `${conditions.device}, viewport ${conditions.viewport}, ${conditions.network} network, `
    + `${conditions.storageState ? 'with stored state' : 'first visit'}, ${conditions.clock} clock, ${runs > 1 ? `medians of ${runs} runs` : '1 run'}. `
    + `Script times are those of ${report.engine}: a browser's compiler often takes less.`;
}

drawSummary();
byId('filmstrip').append(...filmstrip.map(({ ts, jpeg }) =>
  make('li', {}, make('img', { src: `data:image/jpeg;base64,${jpeg}`, alt: `The page at ${inMs(msAt(ts))}` }), inMs(msAt(ts)))));
byId('legend').append(...Object.entries({
  error: 'long or blocking', task: 'task', tick: 'script', microtask: 'microtasks', output: 'parsing', render: 'style and layout', quiet: 'network and other',
}).map(([hue, text]) => tinted(make('span', {}, text), hue)));
byId('tables').append(
  table('Long tasks', ['Took', 'At', 'Source', 'Function'], report.longTasks, (task) => [inMs(task.durationMs), inMs(task.startMs), task.source, describe(task)]),
  table('Blocking resources', ['Took', 'Blocks', 'Kind', 'Chain'], report.blockingResources,
    (resource) => [inMs(resource.durationMs), resource.blocks, resource.kind, resource.chain.map(fileOf).join(' → ')]),
  table('Forced layouts', ['Took', 'Count', 'Forced by'], report.forcedLayoutSites, (site) => [inMs(site.durationMs), `${site.count}`, describe(site)]),
  table('From click to paint', ['Took', 'Selector'], report.interactions, (click) => [inMs(click.inputToPaintMs), click.selector]),
);
byId('timeline').onpointerdown = selectRange;
byId('timeline').onpointerover = ({ target }) => { byId('detail').textContent = /** @type {HTMLElement} */ (target).title; };
byId('whole').onclick = () => show(whole);
show(whole);
