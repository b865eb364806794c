// Writes a fuzz target's first inputs, from tests/cases, and its dictionary, from the strings in the code under test.
// Usage: node tests/fuzz/seed.mjs TARGET CORPUS_FOLDER DICTIONARY_FILE
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../support/lib.mjs';

const read = (folder, pattern) =>
  fs
    .readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => fs.readFileSync(path.join(root, folder, name), 'utf8'));
const find = (texts, pattern) => texts.flatMap((text) => Array.from(text.matchAll(pattern), (match) => match[1]));

const cases = read('tests/cases', /\.html$/);
const pages = cases.map((page) => page.replace(/<script[^]*?<\/script>/g, ''));
const sheets = find(cases, /<style>([^]*?)<\/style>/g);
const strings = find(cases, /'([^'\n]{8,})'/g);

function frame(kind, method, body) {
  const header = Uint32Array.of(kind, 1, 0, method.length + 1, body.length, 3);
  return Buffer.concat([Buffer.from(header.buffer), Buffer.from(`${method}\0${body}raw`)]);
}

function calls() {
  const params = { url: 'about:blank', targetId: '1', flatten: true, autoAttach: true, discover: true };
  const call = (method) => JSON.stringify({ id: 1, method, params });
  const methods = find([...read('browser/daemon', /\.c$/), ...read('browser/context', /\.c$/)], /"([A-Z]\w+\.\w+)"/g);
  return methods.map((method) => ['Target.createTarget', 'Target.attachToTarget', method].map(call).join('\n'));
}

const targets = {
  html: { code: ['tab/html'], seeds: () => [...pages, ...strings.filter((text) => text.startsWith('<'))] },
  css: { code: ['tab/css'], seeds: () => [...sheets, ...find(cases, /style="([^"]+)"/g), ...find(sheets, /{([^{}]+)}/g)] },
  selectors: {
    code: ['tab/css', 'tab/dom/xpath'],
    seeds: () => [...find(sheets, /([^{}@;]+){/g), ...strings.filter((text) => /^[/:[]|::/.test(text))],
  },
  url: {
    code: ['base/url', 'tab/net'],
    seeds: () => [
      'https://u:p@b\xfccher.example:8/a/../b?c#d\n../e?f',
      'http://0x7f.1/\n//[::ffff:127.0.0.1]:80',
      'file:///C|/a\n..\\b',
      'blob:https://a.example/b\ndata:text/html;charset="x",y',
      'https://a.example/b/c\nn=v; Domain=a.example; Path=/b; Expires=Wed, 09 Jun 2100 10:18:14 GMT; Max-Age=9; Secure',
    ],
  },
  frames: {
    code: ['ipc', 'tab/devtools/audit'],
    seeds: () => [
      frame(0, 'A.b', '{"a":[1,-2.5e3,true,null,"\\ud800\\u00e9\\n"],"b":{}}'),
      frame(3, '', '{"code":-32000,"message":"no"}'),
      '{"name":"n","value":"v","domain":".a.example","path":"/","expires":-1,"sameSite":"Lax"}',
      '{"version":3,"sourceRoot":"s","sources":["a.js"],"names":["f"],"mappings":"AAAAA,IAAI;ACgBE"}',
    ],
  },
  devtools: {
    code: ['browser/daemon', 'browser/context'],
    seeds: () => [
      ...['/json/version?token=t', '/json', '/metrics', '/healthz'].map(
        (where) => `GET ${where} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer t\r\n\r\n`,
      ),
      Buffer.from('\x89\x81\0\0\0\0p\x01\x81\0\0\0\0{\x80\x81\0\0\0\0}\x88\x82\0\0\0\0\x03\xe8', 'latin1'),
      ...calls(),
    ],
  },
  render: { code: ['tab/css', 'tab/layout', 'tab/paint'], seeds: () => pages },
};

const [name, corpus, dictionary] = process.argv.slice(2);
const { code, seeds } = targets[name];
fs.mkdirSync(corpus, { recursive: true });
[...new Set(seeds())].forEach((seed, index) => fs.writeFileSync(path.join(corpus, `seed-${index}`), seed));

const sources = code.flatMap((folder) => read(folder, /\.(c|h|def)$/)).map((text) => text.replace(/^#include.*/gm, ''));
const words = find(sources, /"([\w .:@-]+)"/g).flatMap((text) => text.split(' '));
const extremes = ['1e38', '-1e38', '2147483647', '-2147483648', '99999', '0.00001', 'calc(NaN)', 'calc(infinity*1px)'];
const entries = new Set([...words.filter((word) => word.length > 1 && word.length < 60), ...extremes]);
fs.writeFileSync(dictionary, Array.from(entries, (word) => `"${word}"\n`).join(''));
