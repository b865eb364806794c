// Node starts its list again after an uncaught error, and so runs the next callback before the queues.
process.on('uncaughtException', ({ message }) => console.log('uncaught', message));
const fail = (name) => () => {
  process.nextTick(() => console.log('tick of', name));
  Promise.resolve().then(() => console.log('promise of', name));
  throw new Error(name);
};
setImmediate(fail('first'));
setImmediate(() => console.log('second'));
setImmediate(fail('last'));
setTimeout(() => {
  setTimeout(fail('timer'), 5);
  setTimeout(() => console.log('next timer'), 5);
  for (const end = Date.now() + 10; Date.now() < end;);
}, 50);
