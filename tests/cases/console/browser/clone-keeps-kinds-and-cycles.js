// structuredClone keeps each kind of value, shared references and cycles, and refuses the rest.
const shared = new Uint8Array([1, 2, 3, 4]);
const source = {
  text: 'a\ud800b', big: 2n ** 70n, zero: -0, date: new Date(5), pattern: /a/gi, boxed: Object('s'), holes: [1, , 3],
  map: new Map([[shared, new Set([shared])]]), view: new DataView(shared.buffer, 1, 2), shared,
  error: new RangeError('far', { cause: 7 }), dom: new DOMException('gone', 'NotFoundError'), get computed() { return 4; },
};
source.self = source;
const copy = structuredClone(source);
console.log(`${copy.text.charCodeAt(1)} ${copy.big} ${Object.is(copy.zero, -0)} ${+copy.date} ${copy.pattern} ${copy.computed}`);
console.log(`${typeof copy.boxed} ${1 in copy.holes} ${copy.holes.length} ${copy.self === copy} ${copy.shared === shared}`);
console.log(`${copy.map.get(copy.shared).has(copy.shared)} ${copy.view.buffer === copy.shared.buffer} ${copy.view.getUint8(1)}`);
console.log(`${copy.error instanceof RangeError} ${copy.error.message} ${copy.error.cause} ${copy.dom.name}`);
for (const value of [Symbol(), new WeakMap(), Promise.resolve(), new Proxy({}, {}), document.body, new MessageChannel().port1]) {
  try { structuredClone(value); } catch (error) { console.log(error.name); }
}
const buffer = new ArrayBuffer(8);
try { structuredClone(buffer, { transfer: [buffer, buffer] }); } catch (error) { console.log(`${error.name} ${buffer.byteLength}`); }
let deep = {};
for (let i = 0; i < 100000; i++) deep = { deep };
try { structuredClone(deep); } catch (error) { console.log(error.name); }
