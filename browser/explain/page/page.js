// Shows the steps that `explain --json` gives. The script's own text only ever becomes text nodes.

/**
 * @typedef {{ url?: string, line: number | null }} Place
 * @typedef {Place & { number: number, title: string, queue: string, dueMs?: number, queuedAtStep?: number, queuedFrom: Place }} Callback
 * @typedef {Place & Record<string, any> & { frames: (Place & { function: string })[], waiting: number[] }} Step
 */

/** @param {string} id @returns {any} */
const byId = (id) => document.getElementById(id);

/** @type {{ target: string, loop: string, truncated: boolean, steps: Step[], callbacks: Callback[], sources: { url: string, lines: string[] }[] }} */
const story = JSON.parse(byId('data').textContent);
const { steps } = story;
const isBrowser = story.loop === 'browser';

const PLAY_STEP_MS = 1100;
const MAX_LINE_LENGTH = 400;
const MAX_EXCERPT_LENGTH = 32;
const SOURCE_WINDOW_LINES = 400;
const LOOP_NAMES = { browser: "the browser's loop", node: "Node's loop", node10: "Node 10's loop" };
const STAGES = isBrowser
  ? ['one task', 'all microtasks', 'render, if due']
  : ['timers', 'pending callbacks', 'idle, prepare', 'poll', 'check', 'close callbacks'];
/** In the order of a step's `waiting`. */
const SHELVES = ['ticks', 'microtasks', 'tasks', 'frameCallbacks', 'timers', 'requests'];
/** @type {Record<string, string>} */
const SHELF_NAMES = {
  ticks: 'nextTick queue',
  microtasks: 'Microtasks',
  frameCallbacks: 'For the next frame',
  timers: 'Timers not yet due',
  requests: 'Requests under way',
};
/** @type {Record<string, string>} */
const NODE_QUEUES = {
  timers: 'Timers',
  'pending callbacks': 'Pending callbacks',
  network: 'Poll (I/O)',
  check: 'Check',
  'close callbacks': 'Close callbacks',
};
const TOKENS =
  /(\/\/.*|\/\*.*?\*\/|<!--.*?-->)|('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`)|\b(async|await|break|catch|class|const|else|export|finally|for|function|if|import|let|new|of|return|throw|try|var|while|yield)\b/g;

let position = 0;
let playTimer = 0;
let shownSource = '';

/** @type {(tag: string, attributes?: Record<string, unknown>, ...children: (Node | string)[]) => Element} */
function make(tag, attributes = {}, ...children) {
  const isDrawn = ['g', 'path', 'polygon', 'text'].includes(tag);
  const element = isDrawn ? document.createElementNS(byId('wheel').namespaceURI, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {number | undefined} number */
const callbackOf = (number) => (number ? story.callbacks[number - 1] : undefined);
/** @param {string} url */
const fileName = (url) => url.split('/').pop() || url;

/** @param {Callback | undefined} callback */
const hueOfCallback = (callback) =>
  ({ microtask: 'microtask', nextTick: 'tick', frame: 'render', request: 'quiet' })[callback?.queue ?? ''] ?? 'task';

/** @param {Step} step */
function hueOfStep(step) {
  if (step.kind === 'output') return step.errors.length ? 'error' : 'output';
  return step.kind === 'render' ? 'render' : step.kind === 'end' ? 'quiet' : hueOfCallback(callbackOf(step.callback));
}

/** What is running during each step: the task, or the microtask or callback that last started inside it. */
const running = steps.reduce((/** @type {(Callback | undefined)[]} */ list, step) => {
  const starts =
    ['task', 'microtask', 'nextTick', 'call'].includes(step.kind) && (step.callback || step.frames.length < 2);
  list.push(!step.task ? undefined : starts ? callbackOf(step.callback ?? step.task) : list.at(-1));
  return list;
}, []);

/** A step's waiting callbacks by lane. Each source of tasks has a lane of its own. @param {Step} step */
function lanesOf(step) {
  /** @type {Map<string, Callback[]>} */
  const lanes = new Map();
  let next = 0;
  for (const shelf of SHELVES) {
    for (const number of step.waiting.slice(next, (next += step[shelf].length))) {
      const callback = story.callbacks[number - 1];
      const lane = shelf === 'tasks' ? `tasks ${callback.queue}` : shelf;
      lanes.set(lane, [...(lanes.get(lane) ?? []), callback]);
    }
  }
  return lanes;
}

/** The lanes that the run ever uses, so that nothing jumps about between steps. */
function buildLanes() {
  const used = new Set([
    ...(isBrowser ? [] : ['ticks']),
    'microtasks',
    ...steps.flatMap((step) => [...lanesOf(step).keys()]),
  ]);
  if (![...used].some((lane) => lane.startsWith('tasks'))) used.add('tasks');
  const rank = (/** @type {string} */ lane) =>
    SHELVES.indexOf(lane.split(' ')[0]) * 10 + Object.keys(NODE_QUEUES).indexOf(lane.slice(6));
  for (const lane of [...used].sort((a, b) => rank(a) - rank(b))) {
    const queue = lane.slice('tasks '.length);
    const name = SHELF_NAMES[lane] ?? ((!isBrowser && NODE_QUEUES[queue]) || (queue ? `Tasks: ${queue}` : 'Tasks'));
    const hue =
      { ticks: 'tick', microtasks: 'microtask', frameCallbacks: 'render', timers: 'quiet', requests: 'quiet' }[lane] ??
      'task';
    byId('queues').append(
      make('div', { class: 'lane', 'data-hue': hue, 'data-lane': lane }, make('h3', {}, name), make('ol')),
    );
  }
  byId('queues').style.setProperty('--lanes', used.size);
  byId('queues').classList.toggle('roomy', used.size <= 4);
}

function buildWheel() {
  const RADIUS = 72;
  /** @type {(turns: number, radius?: number) => number[]} */
  const at = (turns, radius = RADIUS) => [
    radius * Math.sin(turns * 2 * Math.PI),
    -radius * Math.cos(turns * 2 * Math.PI),
  ];
  STAGES.forEach((name, i) => {
    const [start, middle, end] = [-0.5, 0, 0.5].map((offset) => (i + offset) / STAGES.length);
    const neck = end - 0.035;
    const [x, y] = at(middle, RADIUS + 26);
    const anchor = Math.abs(x) < 1 ? 'middle' : x > 0 ? 'start' : 'end';
    byId('wheel').append(
      make(
        'g',
        { 'data-hue': isBrowser ? ['task', 'microtask', 'render'][i] : 'task' },
        make('path', { d: `M${at(start + 0.006)} A${RADIUS} ${RADIUS} 0 0 1 ${at(neck + 0.002)}` }),
        make('polygon', { points: `${at(neck, RADIUS - 14)} ${at(neck, RADIUS + 14)} ${at(end)}` }),
        ...name
          .split(i ? / (?!due)/ : '|')
          .map((words, row, rows) =>
            make('text', { x, y: y + 17 * (row - (rows.length - 1) / 2), 'text-anchor': anchor }, words),
          ),
      ),
    );
  });
  byId('wheel').append(make('text', { id: 'hub' }));
}

function buildTimeline() {
  /** @type {{ hue: string, length: number }[]} */
  const stretches = [];
  steps.forEach((step, i) => {
    const hue = running[i] ? hueOfCallback(running[i]) : step.kind === 'render' ? 'render' : 'quiet';
    const last = stretches.at(-1);
    if (last?.hue === hue) last.length++;
    else stretches.push({ hue, length: 1 });
  });
  byId('timeline').append(
    ...stretches.map(({ hue, length }) => make('i', { 'data-hue': hue, style: `flex: ${length}` })),
  );
}

/** @param {string} line */
function colour(line) {
  const text = line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    parts.push(
      text.slice(end, match.index),
      make('span', { class: match[1] ? 'comment' : match[2] ? 'string' : 'keyword' }, match[0]),
    );
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

/** @type {(list: HTMLElement, item: HTMLElement | null) => void} */
function reveal(list, item) {
  const isVisible =
    item &&
    item.offsetTop >= list.scrollTop &&
    item.offsetTop + item.offsetHeight <= list.scrollTop + list.clientHeight;
  if (item && !isVisible) list.scrollTop = item.offsetTop - list.clientHeight / 2;
}

/** @param {Step} step */
function showSource(step) {
  const place = steps.slice(0, position + 1).findLast(({ line }) => line) ?? steps.find(({ line }) => line);
  const lines = story.sources.find(({ url }) => url === place?.url)?.lines ?? [];
  const first = Math.max(0, Math.round((place?.line ?? 0) / SOURCE_WINDOW_LINES) - 1) * SOURCE_WINDOW_LINES;
  const list = byId('source');
  if (shownSource !== `${first} ${place?.url}`) {
    shownSource = `${first} ${place?.url}`;
    byId('file').textContent = fileName(place?.url ?? '');
    const shown = lines.slice(first, Math.min(first + 2 * SOURCE_WINDOW_LINES, lines.findLastIndex(Boolean) + 1));
    list.replaceChildren(...shown.map((line, i) => make('li', { value: first + i + 1 }, ...colour(line))));
  }
  const callers = step.frames.filter(({ url }) => url === place?.url).map(({ line }) => line);
  for (const item of list.children)
    item.className = item.value === step.line ? 'current' : callers.includes(item.value) ? 'caller' : '';
  list.dataset.hue = hueOfStep(step);
  reveal(list, list.querySelector('.current'));
}

/** @type {(title: string, detail: string, attributes: Record<string, unknown>) => Element} */
const chip = (title, detail, attributes) =>
  make('li', { class: 'chip', ...attributes }, make('span', {}, title), ...(detail ? [make('small', {}, detail)] : []));

/** @param {Step} step */
function showStack(step) {
  const callback = running[position];
  const hue = hueOfCallback(callback);
  const frames = step.frames
    .toReversed()
    .map((frame) => chip(frame.function || '(anonymous)', `line ${frame.line}`, { 'data-hue': hue }));
  const base = callback
    ? [chip(callback.title, '', { class: 'chip base', 'data-hue': hue, 'data-callback': callback.number })]
    : [];
  byId('stack').replaceChildren(...base, ...frames);
}

/** The start of a callback's own code, by which a reader tells two anonymous ones apart. @param {Callback} callback */
function excerptOf({ url, line, title }) {
  const lines = story.sources.find((source) => source.url === url)?.lines ?? [];
  const [own = '', next = ''] = line
    ? lines.slice(line - 1, line + 1).map((text) => text.slice(0, MAX_LINE_LENGTH).trim())
    : [];
  const code = own.endsWith('{') || title.startsWith('await') ? next : own.replace(/^.*?=> */, '');
  const call = /^[\w.]+\([^()]*\)/.exec(code)?.[0] ?? code;
  return call.length > MAX_EXCERPT_LENGTH ? `${call.slice(0, MAX_EXCERPT_LENGTH)}…` : call;
}

/** @type {(callback: Callback, lane: string, step: Step) => Element} */
function waitingChip(callback, lane, step) {
  const item = chip(callback.title, lane === 'timers' ? `at ${Math.round(callback.dueMs ?? 0)} ms` : '', {
    class: callback.number === step.callback ? 'chip fresh' : 'chip',
    'data-callback': callback.number,
    title: describeOrigin(callback),
  });
  if (!['timers', 'requests'].includes(lane)) item.append(make('small', { class: 'code' }, excerptOf(callback)));
  return item;
}

/** @param {Step} step */
function showQueues(step) {
  const lanes = lanesOf(step);
  for (const lane of byId('queues').children) {
    const name = lane.dataset.lane;
    const chips = (lanes.get(name) ?? []).map((callback) => waitingChip(callback, name, step));
    const more = chips.length && step.notListed[name.split(' ')[0]];
    lane.lastChild.replaceChildren(...chips, ...(more ? [chip(`and ${more} more`, '', {})] : []));
  }
}

/** @param {Step} step */
function showWheel(step) {
  const hue = hueOfCallback(running[position]);
  const browserStage =
    step.kind === 'render' || (running[position] && hue === 'render')
      ? 2
      : running[position]
        ? Number(hue === 'microtask')
        : -1;
  const active = isBrowser ? browserStage : STAGES.indexOf(step.phase);
  byId('wheel')
    .querySelectorAll('g')
    .forEach((/** @type {Element} */ stage, /** @type {number} */ i) => stage.classList.toggle('active', i === active));
  const inside = { microtask: 'microtasks', tick: 'nextTick' }[hue];
  const outside = step.task && !step.phase ? callbackOf(step.task)?.title : '';
  byId('hub').textContent = isBrowser ? '' : (inside ?? outside ?? '');
  byId('hub').dataset.hue = hue;
  byId('wheel').setAttribute(
    'aria-label',
    active < 0 ? 'The loop is not turning' : `The loop is at: ${STAGES[active]}`,
  );
  byId('lock').textContent = step.lock ? `page lock: ${step.lock === 'free' ? 'free' : `${step.lock} thread`}` : '';
  byId('lock').dataset.hue = { js: 'task', render: 'render' }[/** @type {string} */ (step.lock)] ?? 'quiet';
}

function showConsole() {
  const lines = steps
    .slice(0, position + 1)
    .flatMap((step, i) =>
      [...step.output, ...step.errors].map((line) =>
        make('li', { 'data-hue': hueOfStep(step), class: i === position ? 'fresh' : '' }, line || ' '),
      ),
    );
  byId('console').replaceChildren(...lines.slice(-1000));
  byId('console').scrollTop = byId('console').scrollHeight;
}

/** @param {Callback} callback */
function describeOrigin({ queuedAtStep, queuedFrom }) {
  return queuedAtStep
    ? `Queued in step ${queuedAtStep}${queuedFrom.line ? `, from line ${queuedFrom.line}` : ''}.`
    : '';
}

/** @param {Step} step */
function showNarration(step) {
  const callback = callbackOf(step.callback);
  const printed = [...step.output, ...step.errors][0];
  byId('narration').dataset.hue = hueOfStep(step);
  byId('label').textContent = printed === undefined ? step.label : `print: ${printed}`;
  byId('why').textContent = step.why;
  byId('origin').textContent = callback && step.kind !== 'queue' ? describeOrigin(callback) : '';
  byId('origin').hidden = !byId('origin').textContent;
  byId('origin').onclick = () => go((callback?.queuedAtStep ?? 1) - 1);
  byId('clock').textContent = `${step.timeMs.toFixed(1)} ms`;
}

/** Flies a callback from where it was, or from its line, to where it is now. @type {(number: number, from?: DOMRect) => void} */
function fly(number, from) {
  const target = document.querySelector(`[data-callback="${number}"]`);
  if (!target || !from || matchMedia('(prefers-reduced-motion: reduce)').matches) return;
  const to = target.getBoundingClientRect();
  const hue = target.closest('[data-hue]')?.getAttribute('data-hue');
  const copy = chip(story.callbacks[number - 1].title, '', {
    class: 'chip flying',
    'data-hue': hue,
    'aria-hidden': true,
  });
  document.body.append(copy);
  const timing = { duration: 380, easing: 'ease-in-out' };
  target.animate({ opacity: [0, 0] }, timing);
  copy.animate({ left: [`${from.left}px`, `${to.left}px`], top: [`${from.top}px`, `${to.top}px`] }, timing).onfinish =
    () => copy.remove();
}

/** @param {number} wanted */
function go(wanted) {
  const isNext = wanted === position + 1 && wanted < steps.length;
  position = Math.min(Math.max(wanted, 0), steps.length - 1);
  const step = steps[position];
  const before = document.querySelector(`#queues [data-callback="${step.callback}"]`)?.getBoundingClientRect();
  for (const show of [showNarration, showSource, showStack, showQueues, showWheel, showConsole]) show(step);
  if (isNext && step.callback)
    fly(step.callback, before ?? document.querySelector('#source .current')?.getBoundingClientRect());
  byId('slider').value = position + 1;
  byId('position').textContent = `${position + 1} / ${steps.length}`;
  byId('first').disabled = byId('back').disabled = position === 0;
  byId('last').disabled = byId('next').disabled = position === steps.length - 1;
  if (position === steps.length - 1) setPlaying(false);
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  window.clearInterval(playTimer);
  if (isPlaying && position === steps.length - 1) go(0);
  playTimer = isPlaying ? window.setInterval(() => go(position + 1), PLAY_STEP_MS) : 0;
  byId('play').setAttribute('aria-pressed', isPlaying);
}

/** @param {number} wanted */
function stepTo(wanted) {
  setPlaying(false);
  go(wanted);
  try {
    history.replaceState(null, '', `#${position + 1}`);
  } catch {
    // It only lets a link name a step, and some browsers refuse it for a file, or when it comes too often.
  }
}

/** @param {1 | -1} direction */
function nearestTask(direction) {
  let index = position + direction;
  while (steps[index] && steps[index].kind !== 'task') index += direction;
  return index;
}

function listen() {
  const actions = {
    first: () => stepTo(0),
    back: () => stepTo(position - 1),
    next: () => stepTo(position + 1),
    last: () => stepTo(steps.length),
    play: () => setPlaying(!playTimer),
  };
  /** @type {Record<string, () => void>} */
  const keys = {
    Home: actions.first,
    ArrowLeft: actions.back,
    ArrowRight: actions.next,
    End: actions.last,
    ' ': actions.play,
    // What a presenter's remote sends.
    PageUp: actions.back,
    PageDown: actions.next,
    ArrowUp: () => stepTo(nearestTask(-1)),
    ArrowDown: () => stepTo(nearestTask(1)),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
  byId('slider').oninput = () => stepTo(byId('slider').value - 1);
  byId('theme').onclick = () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    dataset.theme = isDark ? 'light' : 'dark';
  };
  window.onhashchange = () => go(Number(location.hash.slice(1)) - 1 || 0);
  document.onkeydown = (event) => {
    const isForButton = event.key === ' ' && event.target instanceof HTMLButtonElement;
    if (!keys[event.key] || isForButton || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
}

document.title = `${fileName(story.target)}: the event loop, step by step`;
byId('title').textContent = fileName(story.target);
byId('loop').textContent = LOOP_NAMES[/** @type {keyof typeof LOOP_NAMES} */ (story.loop)];
byId('cut').textContent = `cut after ${steps.length} steps`;
byId('cut').hidden = !story.truncated;
byId('slider').max = steps.length;
buildLanes();
buildWheel();
buildTimeline();
listen();
go(Number(location.hash.slice(1)) - 1 || 0);

export {};
