// Calls random members of every web interface with odd receivers and arguments, also from inside callbacks and
// conversions, on frames that are removed or navigated meanwhile. Open index.html?seed=N&steps=N[&trace].
//
// It can name no server but its own: strings come only from STRINGS, and no URL's authority is ever set.
import { randomStyle, seeded } from './random.mjs';

const query = new URLSearchParams(location.search);
const print = console.log.bind(console);
const later = setTimeout.bind(window);
const { roll, pick } = seeded(Number(query.get('seed')));
let stepsLeft = Number(query.get('steps'));
let depth = 0;
let subject; // of the outermost call in progress

const STRINGS = [
  ...['', ' ', 'a', 'b', '#a', '*', '0', '-1', '\0', '\ud800', 'é😀א', 'a'.repeat(300), 'a:b', 'en', 'utf-8', 'GET', 'POST'],
  ...'div p input select option iframe script style img form slot template dialog svg body x-a x-b'.split(' '),
  ...'id class name type value src href rel stylesheet is for hidden open disabled popover onclick srcdoc'.split(' '),
  ...'click focus blur input change load error message abort toggle submit reset slotchange unload pagehide'.split(' '),
  ...'beforebegin afterbegin afterend text/html text/xml radio file module manual Event insertText forward word'.split(' '),
  ...['color', 'display', 'none', 'contents', '--a', '1px', 'display:table;position:fixed', 'p{top:0}', '::before', 'to{}'],
  ...['<p>a<x-a>b</x-a><iframe></iframe>', '<style>*{float:left}</style>', '<script>top.meddle()</script>', 'top.meddle()'],
  ...['about:blank', 'stage.html', 'missing', 'data:text/javascript,onmessage=e=>postMessage(e.data)', '(width>1px)'],
];
const NUMBERS = [0, 0, 1, 1, 2, 3, 7, 100, -1, 0.5, NaN, Infinity, -Infinity, 2 ** 31, 2 ** 32 - 1, 1e300];
// A stream that is piped into itself is an endless chain of microtasks.
const SKIPPED = new Set('constructor host hostname port protocol console meddle caller arguments pipeTo pipeThrough'.split(' '));
const LANGUAGE = /^(Object|Function|Async.*|.*Array|.*Error|Number|Boolean|String|Symbol|BigInt|Date|RegExp|Promise|Proxy|Reflect|Math|JSON|Atomics|.*Map|.*Set|WeakRef|FinalizationRegistry|Iterator|.*ArrayBuffer|DataView|.*DisposableStack|eval|globalThis)$/;

// Objects are kept by interface, so that a rare kind is picked as often as a common one.
const kinds = new Map();
const kindNames = [];
const nodes = [];
const realms = [];
const tagOf = (value) => Object.prototype.toString.call(value).slice(8, -1);

function store(list, value, room) {
  list[list.length < room ? list.length : roll(room)] = value;
}

const isDriver = (value) => value === window || value === document || value.ownerDocument === document;

function keep(value) {
  if (Object(value) !== value || typeof value === 'function') return;
  if (isDriver(value)) return;
  const tag = tagOf(value);
  if (tag === 'Promise') return void value.then(callback, callback);
  if (tag === 'Array') return value.slice(0, 3).forEach(keep);
  if (/Element$|^Text$|Document|ShadowRoot/.test(tag)) store(nodes, value, 60);
  if (tag.endsWith('Element') && !/Input|Select|Form|Table|IFrame|Dialog/.test(tag)) return;
  if (!kinds.has(tag)) {
    kindNames.push(tag);
    kinds.set(tag, []);
  }
  store(kinds.get(tag), value, 4);
}

function callback(...args) {
  attempt(() => args.forEach(keep));
  meddle();
  return roll(2) ? 1 : undefined;
}

const anyObject = () => pick(kinds.get(pick(kindNames)));
const meddling = (make) => () => (meddle(), make());
const makers = [
  () => pick(STRINGS),
  () => pick(STRINGS),
  () => pick(NUMBERS),
  () => pick(nodes),
  () => pick(nodes),
  anyObject,
  () => callback,
  () => pick([null, undefined, true, false, true, Symbol.iterator, 1n]),
  () => ({ [Symbol.toPrimitive]: meddling(() => pick(roll(2) ? STRINGS : NUMBERS)) }),
  () => Array.from({ length: roll(3) }, anyValue),
  () => new Proxy({}, { get: (_, key) => (typeof key === 'symbol' || roll(2) ? undefined : meddling(anyValue)()) }),
  () => pick([{}, { mode: 'open' }, { opacity: [0, 1] }, { childList: true, subtree: true, attributes: true }]),
  () => pick([new Uint8Array(8), new ArrayBuffer(8), new Uint8Array(new ArrayBuffer(8, { maxByteLength: 16 }))]),
];
const disguise = (value) => (Object(value) === value ? value : { [Symbol.toPrimitive]: meddling(() => value) });
const anyValue = () => pick(makers)();

// Arguments of kinds that a member once took are tried again, so that most calls get past its checks.
const accepted = new Map();
function callWithArguments(name, length, call) {
  const known = roll(4) && accepted.get(name);
  const recipe = known || Array.from({ length: length + roll(3) }, () => pick(makers));
  const args = recipe.map((make) => (roll(6) ? make() : disguise(make())));
  if (query.has('trace')) print(`${' '.repeat(depth)}${name}(${args.map(describe).join(', ')})`);
  const result = call(args);
  accepted.set(name, recipe);
  keep(result);
}

const describe = (value) => (Object(value) === value ? typeof value : JSON.stringify(String(value).slice(0, 40)));

const memberCache = new WeakMap();
function ownMembers(holder) {
  if (!memberCache.has(holder))
    memberCache.set(holder, Object.getOwnPropertyNames(holder).filter((name) => !SKIPPED.has(name) && !LANGUAGE.test(name)));
  return memberCache.get(holder);
}

// Of a few members, the least used goes next, or those that every element inherits would crowd out the rest.
const uses = new Map();
function pickMember(object) {
  const holders = [object];
  for (let at = object; (at = Object.getPrototypeOf(at)) && Object.getPrototypeOf(at) && at !== Function.prototype; ) holders.push(at);
  const usable = holders.filter((holder) => ownMembers(holder).length);
  let best;
  for (let tries = 0; tries < 5; tries++) {
    const holder = pick(usable);
    const key = pick(ownMembers(holder));
    const group = /^(on|aria|[A-Z\d])/.test(key) ? key.replace(/^(on|aria|).*/, '$1') : key;
    const count = uses.get(group) ?? 0;
    if (!best || count < best.count) best = { holder, key, group, count };
  }
  const isMethod = 'value' in Object.getOwnPropertyDescriptor(best.holder, best.key);
  uses.set(best.group, best.count + (isMethod ? 1 : 4));
  return best;
}

function useMember(object) {
  const { holder, key } = pickMember(object);
  const { value, get, set } = Object.getOwnPropertyDescriptor(holder, key);
  const receiver = roll(25) ? object : anyValue() ?? 0;
  const name = `${tagOf(object)}.${key}`;
  if (!depth) subject = object;
  if (set && roll(2)) callWithArguments(`${name}=`, 1, (args) => set.apply(receiver, args));
  else if (get) callWithArguments(name, -2, () => get.call(receiver));
  else if (typeof value !== 'function') keep(value);
  else callWithArguments(name, value.length, (args) => value.apply(receiver, args));
}

const interfaceNames = ownMembers(window).filter((name) => /^[A-Z]/.test(name) && Object(window[name]) === window[name]);
const namespaces = [];
const constructibles = interfaceNames.filter((name) => {
  if (ownMembers(window[name]).some((key) => /^[a-z]/.test(key) && typeof window[name][key] === 'function')) namespaces.push(name);
  try {
    return window[name].length > 0 || new window[name]();
  } catch {
    return false;
  }
});

function useInterface(realm) {
  if (!roll(5)) return useMember(realm[pick(namespaces)]);
  const name = pick(constructibles);
  callWithArguments(`new ${name}`, realm[name].length, (args) => new realm[name](...args));
}

function openStage() {
  for (let i = 0; i < 20; i++) history.pushState(null, ''); // so that going back stays on this page
  const frame = document.body.appendChild(Object.assign(document.createElement('iframe'), { src: 'stage.html' }));
  frame.onload = () => attempt(() => adopt(frame.contentWindow));
  if (document.body.children.length > 3) document.querySelector('iframe').remove();
  return frame;
}

function adopt(realm) {
  store(realms, realm, 5);
  const page = realm.document;
  const range = page.createRange();
  range.selectNodeContents(page.body.firstChild);
  for (const element of page.querySelectorAll(pick(['body > *', 'table *', 'form *', '#a *']))) element.style = randomStyle(pick);
  [realm, page, range, realm.getSelection(), realm.getComputedStyle(page.body), realm[0], realm[1]].forEach(keep);
  for (const name of ['history', 'location', 'navigator', 'performance', 'localStorage', 'customElements', 'crypto']) keep(realm[name]);
  [page.fonts, page.implementation, page.body.style, page.body.dataset, page.createTreeWalker(page), page.body.animate({ top: [0, 1] }, 99)].forEach(keep);
  // A node that script has never seen is freed as soon as it is removed, so most are left alone.
  const count = page.getElementsByTagName('*').length;
  for (let i = 0; i < 30; i++) keep(page.getElementsByTagName('*')[roll(count)]);
  [...page.styleSheets, ...page.styleSheets[0].cssRules, ...page.getAnimations()].forEach(keep);
  for (const type of ['blur', 'focus', 'click', 'change', 'input', 'load', 'submit', 'toggle', 'pagehide', 'unload'])
    realm.addEventListener(type, callback, true);
  new realm.MutationObserver(callback).observe(page, { childList: true, subtree: true });
  class Custom extends realm.HTMLElement {
    static observedAttributes = ['id', 'class'];
    static formAssociated = true;
    constructor() {
      super();
      callback(this, this.attachInternals());
    }
  }
  for (const name of ['connected', 'disconnected', 'adopted', 'attributeChanged', 'formAssociated', 'formReset'])
    Custom.prototype[`${name}Callback`] = callback;
  realm.customElements.define('x-a', Custom);
}

// Most often, the ground is pulled from under the call that is in progress.
const victim = () => (roll(3) && (subject?.nodeType ? subject : subject?.target ?? subject?.ownerNode)) || pick(nodes);
const victimRealm = () => (roll(3) && (subject?.window ?? victim().ownerDocument?.defaultView ?? victim().defaultView)) || pick(realms);
const spared = (value) => (isDriver(value) ? null : value);
const mildUpheavals = [
  () => spared(victim()).remove(),
  () => spared(victim()).replaceChildren(),
  () => spared(victim()).parentElement.replaceChildren(),
  () => (spared(victim()).parentElement.innerHTML += ''),
  () => pick(nodes).append(spared(victim())),
  () => victim().getBoundingClientRect(),
  () => victim().ownerDocument.elementsFromPoint(roll(99), roll(99)),
  () => (spared(victim()).style.cssText += randomStyle(pick)),
  () => pick(realms).document.styleSheets[0].insertRule(`${pick(['*', 'p', 'td', '::before', 'form *'])}{${randomStyle(pick)}}`, 1),
  () => victim().focus(),
  () => victim().click(),
];
const grossUpheavals = [
  () => spared(victimRealm()).frameElement.remove(),
  () => spared(victimRealm()).location.replace(pick(['stage.html', 'about:blank'])),
  () => spared(victimRealm()).document.open(),
];

function attempt(action) {
  try {
    action();
  } catch {
    // Any exception is a fine answer.
  }
}

function step() {
  stepsLeft--;
  const choice = roll(100);
  if (choice < (depth ? 25 : 2)) {
    const upheaval = pick(roll(8) ? mildUpheavals : grossUpheavals);
    if (query.has('trace')) print(`${' '.repeat(depth)}${upheaval}`);
    upheaval();
  } else if (depth && choice < 50) useMember(subject);
  else if (choice > 90) useInterface(pick(realms));
  else useMember(choice < 35 ? pick(nodes) : choice < 42 ? pick(realms) : choice < 50 ? pick(realms).document : anyObject());
}

function meddle() {
  if (depth > 2 || stepsLeft <= 0) return;
  depth++;
  for (let count = roll(3); count > 0; count--) attempt(step);
  depth--;
}

function turn(count) {
  if (stepsLeft <= 0) {
    while (document.querySelector('iframe')) document.querySelector('iframe').remove();
    return print('done');
  }
  for (let i = 0; i < 100; i++) attempt(step);
  if (count % 3) later(turn, 0, count + 1);
  else resumeOnNewStage(count + 1);
}

// Not every stage lives to load.
function resumeOnNewStage(count) {
  let hasResumed = false;
  const resume = () => hasResumed || ((hasResumed = true), turn(count));
  openStage().addEventListener('load', resume);
  if (realms.length) later(resume, 200);
}

window.meddle = meddle;
addEventListener('error', (event) => event.preventDefault());
addEventListener('unhandledrejection', (event) => event.preventDefault());
resumeOnNewStage(1);
