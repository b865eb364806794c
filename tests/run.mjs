// Runs every suite, and ends with the total: node tests/run.mjs UNIT-TEST-PROGRAM [SUITE...]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root, run, SANITIZER_REPORT } from './support/lib.mjs';

const SUITE_TIMEOUT_MS = 10 * 60_000;
const [unitTests, ...wanted] = process.argv.slice(2);
const count = (text, pattern) => Number(pattern.exec(text)?.[1] ?? 0);

// GLib's own allocator would hide leaks and invent races, and its complaints are our bugs.
const env = { G_SLICE: 'always-malloc', G_DEBUG: 'fatal-criticals', UBSAN_OPTIONS: 'print_stacktrace=1', ...process.env };

const cases = (name, ...parts) => ({
  name: [name, ...parts].join(' '),
  command: [process.execPath, path.join(root, 'tests', `${name}.mjs`), ...parts],
  read: (output) => [count(output, /^(\d+) passed, \d+ failed$/m), count(output, /^\d+ passed, (\d+) failed$/m)],
});
const commandTests = (file) => ({
  name: `cli/${path.basename(file, '.test.mjs')}`,
  command: [process.execPath, '--test-reporter=tap', path.join(root, 'tests/cli', file)],
  read: (output) => ['pass', 'fail', 'skipped'].map((word) => count(output, new RegExp(`^# ${word} (\\d+)$`, 'm'))),
  excerpt: (output) => output.match(/^ *not ok [^]*?^ *\.\.\.$/gm)?.join('\n'),
});
// These properties use one thread, and take minutes under ThreadSanitizer.
const unitFilter = process.env.TABLOOP_SANITIZER === 'thread' ? ['--gtest_filter=-*FromScratch'] : [];
const unit = {
  name: 'unit',
  command: [path.resolve(unitTests), '--gtest_brief=1', ...unitFilter],
  read: (output) => [
    count(output, /PASSED {2}\] (\d+) test/),
    output.match(/FAILED {2}\] .*\(\d+ ms\)/g)?.length ?? 0,
    count(output, /SKIPPED \] (\d+) test/),
  ],
};

/** The suites that share the cores, and those whose expectations hang on real time, which run alone afterwards. */
function plan() {
  const basic = [unit, cases('console', 'browser/'), cases('console', 'node/', 'node10/')];
  if (!fs.existsSync(path.join(root, 'node_modules'))) {
    console.log('Only the suites that need no npm package run. For the rest, run `npm ci` first.');
    return { shared: basic, alone: [] };
  }
  const files = fs.readdirSync(path.join(root, 'tests/cli')).filter((file) => file.endsWith('.test.mjs'));
  return {
    shared: [...basic, cases('console', 'apps/'), cases('layout'), cases('clients'), ...files.map(commandTests)],
    alone: process.env.TABLOOP_SANITIZER ? [] : [cases('blocking')],
  };
}

const total = { passed: 0, failed: 0 };

async function runSuite({ name, command: [program, ...args], read, excerpt }) {
  if (wanted.length > 0 && !wanted.some((part) => name.includes(part))) return;
  const started = performance.now();
  const { stdout, stderr, status, signal } = await run(program, args, { cwd: root, env, timeout: SUITE_TIMEOUT_MS });
  const [passed, reported, skipped = 0] = read(stdout);
  const isSound = status === 0 && passed + skipped > 0 && !SANITIZER_REPORT.test(stderr);
  const failed = isSound ? reported : Math.max(reported, 1);
  total.passed += passed;
  total.failed += failed;
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(`${failed ? 'FAIL' : 'ok  '} ${name}: ${passed} of ${passed + failed}${skipped ? `, ${skipped} skipped` : ''}, ${seconds} s`);
  // `run` has passed on a sanitizer's report already.
  const complaints = SANITIZER_REPORT.test(stderr) ? '' : stderr;
  if (failed) console.log(`${excerpt?.(stdout) ?? stdout}\n${complaints}${signal ? `ended by ${signal}` : ''}`.trimEnd());
}

const { shared, alone } = plan();
// One more than the cores, since suites spend much of their time waiting.
await Promise.all(Array.from({ length: Number(process.env.JOBS ?? Math.min(os.availableParallelism() + 1, 6)) }, async () => {
  while (shared.length > 0) await runSuite(shared.shift());
}));
for (const suite of alone) await runSuite(suite);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 || total.passed === 0 ? 1 : 0;
