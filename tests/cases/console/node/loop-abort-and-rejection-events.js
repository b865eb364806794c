// Aborting a promised timer rejects it, and handling a reported rejection late is announced.
const { setTimeout: sleep } = require('timers/promises');
const { EventEmitter, on } = require('events');
const controller = new AbortController();
sleep(60_000, 'never', { signal: controller.signal }).catch((error) => console.log(error.name, error.code));
controller.abort();
process.on('unhandledRejection', (reason, promise) => setImmediate(() => promise.catch(() => console.log('caught'))));
process.on('rejectionHandled', async () => {
  console.log('rejectionHandled');
  const emitter = new EventEmitter();
  process.nextTick(() => [1, 2, 3].forEach((value) => emitter.emit('value', value)));
  for await (const [value] of on(emitter, 'value')) if (value === 3) break; else console.log(value);
  console.log(`listeners left: ${emitter.listenerCount('value')}`);
});
Promise.reject(new Error('late'));
