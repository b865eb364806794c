const EventEmitter = require('events');

process.on('warning', ({ name }) => console.log(name));
const emitter = new EventEmitter({ captureRejections: true });
emitter.on('sow', async () => { throw new Error('frost'); });
emitter.on(EventEmitter.errorMonitor, ({ message }) => console.log('monitor', message));
emitter.on('error', ({ message }) => console.log('error', message));
emitter.emit('sow');
Promise.resolve().then(() => console.log('promise'));
for (let i = 0; i < 12; i++) emitter.on('water', () => {});
setTimeout(() => console.log('a delay past 32 bits is 1 ms'), 2 ** 31);
