// A page's life: what navigations leave behind, and what a frame of another origin is kept from.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { isSanitized, residentKiB, site, start, tabPids, until } from '../support/daemon.mjs';
import { run, scratchDir, tabloop } from '../support/lib.mjs';

const runPage = (t, markup, ...args) => run(tabloop, ['run', path.join(scratchDir(t, { 'index.html': markup }), 'index.html'), ...args], { timeout: 120_000 });

test('1,000 navigations leave the memory flat', { skip: isSanitized }, async (t) => {
  const origin = await site(t, {
    'index.html': `<!doctype html><style>p { color: red }</style><p onclick="1">Text</p><iframe srcdoc="<script>1</script>"></iframe>
      <script type="module">
        const visit = Number(location.search.slice(1));
        const held = Array.from({ length: 200 }, () => document.body.appendChild(document.createElement('b')));
        addEventListener('resize', () => held);
        new MutationObserver(() => held).observe(document.body, { childList: true });
        new MessageChannel().port1.onmessage = () => held;
        setInterval(() => held, 1000);
        window.bySymbol = new WeakMap([[Symbol.iterator, held]]);
        document.body.offsetHeight;
        if (visit === 200 || visit === 1200) await fetch('/pause');
        if (visit < 1200) location.search = visit + 1;
      </script>`,
  }, { '/pause': (request, response) => { sizes.push(residentKiB(tabPids(command.pid)[0])); response.end(); } });
  const sizes = [];
  const command = start(t, ['run', '--timeout', '0', '--settle', '300', `${origin}/`]);
  for (let tries = 0; tries < 20 && sizes.length < 2; tries++) await until(() => sizes.length === 2).catch(() => {});
  assert.ok(sizes[1] - sizes[0] < 1024, `it grew from ${sizes[0]} to ${sizes[1]} KiB`);
});

test('a page that frames itself, or nests frames without end, comes to rest', async (t) => {
  assert.equal((await runPage(t, '<iframe src="index.html"></iframe>')).status, 0);
  const { status, stderr } = await runPage(t, '<script>document.write(`<iframe src="?${Number(location.search.slice(1)) + 1}"></iframe>`)</script>');
  assert.equal(status, 0);
  assert.match(stderr, /frames nest 16 deep at most/);
});

test('a frame can remove itself from any of its own callbacks', async (t) => {
  const ways = ['leave()', 'setTimeout(leave)', 'queueMicrotask(leave)', 'requestAnimationFrame(leave)', 'onload = leave',
    'onmessage = leave; postMessage(0, "*")', 'fetch("data:,").then(leave)', 'import("data:text/javascript,").then(leave)',
    'onunload = leave; location = "about:blank"', 'new ResizeObserver(leave).observe(document.documentElement)'];
  const { status, stdout, stderr } = await runPage(t, `<body><script>
    for (const way of ${JSON.stringify(ways)}) {
      document.body.appendChild(document.createElement('iframe')).srcdoc =
        '<script>const leave = () => { frameElement.remove(); setTimeout(() => {}); document.write("<p>"); document.close(); };' + way + '<\\/script><p>More';
    }
  </script>`, '--eval', 'frames.length');
  assert.deepEqual([status, stdout], [0, '0\n'], stderr);
});

test("a sandboxed frame runs no script, or has no access to its parent", async (t) => {
  const probe = "<script>try { parent.document; } catch (error) { parent.postMessage(error.name, '*'); }</script>";
  const { stdout } = await runPage(t, `<script>onmessage = ({ data, origin }) => console.log(data, origin)</script>
    <iframe sandbox srcdoc="${probe}"></iframe><iframe sandbox="allow-scripts" srcdoc="${probe}"></iframe>`);
  assert.equal(stdout, 'SecurityError null\n');
});

test('a refresh and a script both lead on to the next page', async (t) => {
  const dir = scratchDir(t, {
    'index.html': '<meta http-equiv="refresh" content="0; URL=\'second page.html\'">',
    'second page.html': '<script>onpagehide = () => console.log("leaving"); location.href = "last.txt#end"</script>',
    'last.txt': '<b> & é',
  });
  const { stdout, stderr } = await run(tabloop, ['run', dir, '--eval', 'location.hash + document.body.textContent']);
  assert.deepEqual([stdout, stderr], ['#end<b> & é\n', 'leaving\n']);
});
