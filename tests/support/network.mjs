// For tests of the network: servers that misbehave or speak TLS, and a way to ask a page what it got.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { run, scratchDir, tabloop } from './lib.mjs';

/** Listens on loopback until the test ends, and gives the port. */
export async function listen(t, server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

/** A server that calls `answer(socket)` once a request has come. Gives its URL. */
export async function rawServer(t, answer) {
  const port = await listen(t, net.createServer((socket) => socket.once('data', () => answer(socket))));
  return `http://127.0.0.1:${port}/`;
}

/** A self-signed certificate, as { key, cert, file }. */
export function certificate(t, names = 'IP:127.0.0.1') {
  const dir = scratchDir(t);
  const [keyFile, file] = ['key.pem', 'cert.pem'].map((name) => path.join(dir, name));
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-days', '2',
    '-subj', '/CN=tabloop test', '-addext', `subjectAltName=${names}`, '-keyout', keyFile, '-out', file], { stdio: 'ignore' });
  return { key: fs.readFileSync(keyFile), cert: fs.readFileSync(file), file };
}

/** Calls `script(...values)` in the page at `target`, and gives its result. */
export async function inPage(target, script, { values = [], args = [], ...options } = {}) {
  const expression = `(async () => [await (${script})(...${JSON.stringify(values)})])()`;
  const { status, stdout, stderr } = await run(tabloop, ['run', ...args, '--eval', expression, target], { timeout: 60_000, ...options });
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout)[0];
}

/** Checks that the target can't be loaded, and that one line says why. */
export async function assertUnloadable(target, cause, { args = [], status = 3, ...options } = {}) {
  const result = await run(tabloop, ['run', ...args, target], { timeout: 60_000, ...options });
  assert.match(result.stderr, cause);
  assert.deepEqual([result.status, result.stderr.split('\n').length], [status, 2], result.stderr);
}

export const HTML = { 'content-type': 'text/html' };
