// Runs every suite, and ends with the total: node tests/run.mjs UNIT-TEST-PROGRAM [SUITE...]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root, run } from './support/lib.mjs';

const SUITE_TIMEOUT_MS = 30 * 60_000;
const [unitTests, ...wanted] = process.argv.slice(2);
const count = (text, pattern) => Number(pattern.exec(text)?.[1] ?? 0);

const cases = (name, ...parts) => ({
  name: [name, ...parts].join(' '),
  command: [process.execPath, path.join(root, 'tests', `${name}.mjs`), ...parts],
  read: (output) => [count(output, /^(\d+) passed, \d+ failed$/m), count(output, /^\d+ passed, (\d+) failed$/m)],
});
const commandTests = (file) => ({
  name: `cli/${file}`,
  command: [process.execPath, '--test-reporter=tap', path.join(root, 'tests/cli', file)],
  read: (output) => [count(output, /^# pass (\d+)$/m), count(output, /^# fail (\d+)$/m)],
  excerpt: (output) => output.match(/^ *not ok [^]*?^ *\.\.\.$/gm)?.join('\n'),
});
const unit = {
  name: 'unit',
  command: [path.resolve(unitTests), '--gtest_brief=1'],
  read: (output) => [count(output, /PASSED {2}\] (\d+) test/), output.match(/FAILED {2}\] .*\(\d+ ms\)/g)?.length ?? 0],
};

const shared = [
  unit,
  cases('layout'),
  ...fs.readdirSync(path.join(root, 'tests/cli')).filter((file) => file.endsWith('.test.mjs')).map(commandTests),
  cases('clients'),
];
// Their expectations hang on real time, so nothing else runs beside them. A sanitizer is too slow for the second.
const alone = [cases('console'), ...(process.env.TABLOOP_SANITIZER ? [] : [cases('blocking')])];

const total = { passed: 0, failed: 0 };

async function runSuite({ name, command: [program, ...args], read, excerpt }) {
  if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) return;
  const started = performance.now();
  const { stdout, stderr, status, signal } = await run(program, args, { cwd: root, timeout: SUITE_TIMEOUT_MS });
  const [passed, reported] = read(stdout);
  const failed = status === 0 && passed > 0 ? reported : Math.max(reported, 1);
  total.passed += passed;
  total.failed += failed;
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${failed ? 'FAIL' : 'ok  '} ${name}: ${passed} of ${passed + failed}, ${seconds} s`);
  if (failed) console.log(`${excerpt?.(stdout) ?? stdout}\n${stderr}${signal ? `ended by ${signal}` : ''}`.trimEnd());
}

await Promise.all(Array.from({ length: Math.min(os.availableParallelism(), 4) }, async () => {
  while (shared.length > 0) await runSuite(shared.shift());
}));
for (const suite of alone) await runSuite(suite);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
