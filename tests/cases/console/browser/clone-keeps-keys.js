// More keys than the writer remembers, repeated, beside holes and indices of every size.
const record = (shift) => Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`key${(i * 7 + shift) % 200}`, i]));
const sparse = Object.assign([], { 2: 'c', length: 9, note: 'kept' });
const value = [record(0), record(3), record(0), sparse, { 0: 'a', 2147483648: 'b', '-1': 'c', '': 'd', é: 'e' }];
const copy = structuredClone(value);
console.log(JSON.stringify(copy) === JSON.stringify(value));
console.log(copy[3].length, Object.keys(copy[3]).join(), Object.keys(copy[4]).join());
