// For tests that keep tabloop running: a command in the background, a daemon, and a bare DevTools client.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { passOnReports, run, scratchDir, serve, tabloop } from './lib.mjs';

export const isSanitized = Boolean(process.env.TABLOOP_SANITIZER);

/** Waits until `probe` gives something true, and gives that. */
export async function until(probe, what = probe.toString()) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(10)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`never happened: ${what}`);
}

const readProc = (file) => { try { return fs.readFileSync(`/proc/${file}`, 'utf8'); } catch { return ''; } };

export const isRunning = (pid) => /^State:\s+[^ZX\s]/m.test(readProc(`${pid}/status`));
export const residentKiB = (pid) => Number(/^RssAnon:\s+(\d+)/m.exec(readProc(`${pid}/status`))[1]);
export const descriptorCount = (pid) => fs.readdirSync(`/proc/${pid}/fd`).length;
export const threadNames = (pid) => fs.readdirSync(`/proc/${pid}/task`).map((id) => readProc(`${pid}/task/${id}/comm`).trim());

/** The process's descendants, as { pid, name }, oldest first. */
export function descendants(pid) {
  const all = fs.readdirSync('/proc').filter(Number).map((id) => {
    const status = readProc(`${id}/status`);
    return { pid: Number(id), name: /^Name:\s+(.*)/m.exec(status)?.[1], parent: Number(/^PPid:\s+(\d+)/m.exec(status)?.[1]) };
  });
  const below = (id) => all.filter(({ parent }) => parent === id).flatMap((child) => [child, ...below(child.pid)]);
  return below(pid);
}

export const tabPids = (pid) => descendants(pid).filter(({ name }) => name === 'tabloop-tab').map((tab) => tab.pid);

/** Starts tabloop, after the words of `prefix`, and kills it when the test ends. Its output gathers in the result. */
export function start(t, args, { prefix = [], ...options } = {}) {
  const [program, ...words] = [...prefix, tabloop, ...args];
  const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  passOnReports(child);
  const started = { child, pid: child.pid, stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream]?.setEncoding('utf8').on('data', (text) => { started[stream] += text; });
  }
  started.ended = once(child, 'close').then(([status, signal]) => Object.assign(started, { status, signal }));
  t.after(async () => {
    // A daemon must end cleanly, which is also when a sanitizer's findings in it or its tabs show.
    const isDaemon = args[0] === 'serve' && child.exitCode === null && child.signalCode === null && !child.killed;
    child.kill(isDaemon ? 'SIGTERM' : 'SIGKILL');
    await started.ended;
    if (isDaemon && started.status !== 0) throw new Error(`the daemon ended with ${started.signal ?? started.status}:\n${started.stderr}`);
  });
  return started;
}

/** Serves `files` until the test ends. `routes` answers paths by hand. */
export async function site(t, files = {}, routes = {}) {
  const server = await serve(scratchDir(t, files), (request, response, { pathname }) => {
    routes[pathname]?.(request, response);
    return pathname in routes;
  });
  t.after(server.close);
  return server.origin;
}

/** Starts `tabloop serve`. `tab(...)` runs a `tab` command against it, and `json(...)` parses one's --json. */
export async function startDaemon(t, args = [], { socket = path.join(scratchDir(t), 'socket'), ...options } = {}) {
  const daemon = start(t, ['serve', '--socket', socket, ...args], options);
  await until(() => daemon.stderr.includes('listening at') || daemon.status !== undefined, 'the daemon listens');
  if (daemon.status !== undefined) throw new Error(daemon.stderr);
  const tab = (...words) => run(tabloop, ['tab', ...words], { env: { ...process.env, TABLOOP_SOCKET: socket }, timeout: 60_000 });
  const succeed = async (...words) => {
    const { status, stdout, stderr } = await tab(...words);
    if (status !== 0) throw new Error(`tab ${words.join(' ')} ended with ${status}: ${stderr}`);
    return stdout.trimEnd();
  };
  const json = async (...words) => JSON.parse(await succeed(...words, '--json'));
  const endpoint = /DevTools listening on (\S+)/.exec(daemon.stderr)?.[1];
  return Object.assign(daemon, { socket, endpoint, tab, succeed, json });
}

/** Speaks the protocol on the daemon's socket. Events are emitted by their method. */
export async function connect(t, socketPath) {
  const socket = net.connect(socketPath).setEncoding('utf8').on('error', () => {});
  t.after(() => socket.destroy());
  await once(socket, 'connect');
  const client = Object.assign(new EventEmitter(), { socket });
  const waiting = new Map();
  let lastId = 0;
  let partial = '';
  socket.on('data', (text) => {
    const pieces = text.split('\0');
    pieces[0] = partial + pieces[0];
    partial = pieces.pop();
    for (const message of pieces.map((piece) => JSON.parse(piece))) {
      if (waiting.has(message.id)) waiting.get(message.id)(message);
      else client.emit(message.method ?? 'stray', message.params ?? message, message.sessionId);
      waiting.delete(message.id);
    }
  });
  client.send = (method, params = {}, sessionId = undefined) => new Promise((resolve, reject) => {
    waiting.set(++lastId, ({ result, error }) => (error ? reject(Object.assign(new Error(error.message), error)) : resolve(result)));
    socket.write(`${JSON.stringify({ id: lastId, method, params, sessionId })}\0`);
  });
  client.open = async (options = {}) => {
    const { targetId } = await client.send('Target.createTarget', { url: 'about:blank', ...options });
    const { sessionId } = await client.send('Target.attachToTarget', { targetId, flatten: true });
    const send = (method, params) => client.send(method, params, sessionId);
    return {
      targetId,
      sessionId,
      send,
      load: (url) => send('Tabloop.drive', { url, name: url }),
      evaluate: async (expression) => (await send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true })).result.value,
      close: () => client.send('Target.closeTarget', { targetId }),
    };
  };
  return client;
}
