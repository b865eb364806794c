// Whatever real Node prints for a random program is among the outcomes of `races --loop node`.
// RACES_SEEDS=N tries more programs.
import assert from 'node:assert/strict';
import path from 'node:path';
import test from 'node:test';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

const SEEDS = Number(process.env.RACES_SEEDS ?? 25);

function randomProgram(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  // Each of these multiplies the schedules, so a program gets only a few.
  let racesLeft = 3;
  const racing = [
    (body) => `setTimeout(() => { ${body} }, ${below(3)});`,
    (body) => `handle = setTimeout(() => { ${body} });`,
    (body) => `fs.stat('.', () => { ${body} });`,
    (body) =>
      `{ let runs = 0; const timer = setInterval(() => { log('beat'); if (++runs < 2) return; clearInterval(timer); ${body} }, 1); }`,
  ];
  const certain = [
    (body) => `setImmediate(() => { ${body} });`,
    (body) => `handle = setImmediate(() => { ${body} });`,
    (body) => `process.nextTick(() => { ${body} });`,
    (body) => `queueMicrotask(() => { ${body} });`,
    (body) => `Promise.resolve().then(() => Promise.resolve()).then(() => { ${body} });`,
    (body) => `(async () => { await null; ${body} })();`,
    (body) => `(handle?.refresh ? clearTimeout : clearImmediate)(handle); handle = undefined; ${body}`,
  ];
  let labels = 0;
  const block = (depth) =>
    Array.from({ length: depth ? below(4 - depth) : 3 + below(2) }, () => {
      const forms = below(5) < 2 && racesLeft-- > 0 ? racing : certain;
      return forms[below(forms.length)](`log('${++labels}'); ${block(depth + 1)}`);
    }).join('\n');
  return `const fs = require('fs'), lines = [], log = (line) => lines.push(line);
    let handle;
    process.on('exit', () => console.log(lines.join(' ')));
    ${block(0)}`;
}

for (let seed = 0; seed < SEEDS; seed++) {
  test(`Node's output for random program ${seed} is among the outcomes`, async (t) => {
    const source = randomProgram(seed);
    const file = path.join(scratchDir(t, { 'program.cjs': source }), 'program.cjs');
    const search = await run(
      tabloop,
      ['races', '--json', '--loop', 'node', '--max-schedules', '3000', '--timeout', '100', file],
      { timeout: 120_000 },
    );
    const outcomes = JSON.parse(search.stdout).outcomes.map(({ lines }) => `${lines}\n`);
    for (let attempt = 0; attempt < 2; attempt++) {
      const { stdout } = await run(process.execPath, [file]);
      assert.ok(outcomes.includes(stdout), `${source}\nNode printed ${stdout}but races found\n${outcomes.join('')}`);
    }
  });
}
