async function* seeds() { yield 'a'; }
const report = (name) => (value) => console.log(name, JSON.stringify(value));
Array.fromAsync([1, Promise.resolve(2)]).then(report('iterable'));
Array.fromAsync({ length: 2, 0: 'x' }, (value, index) => value ?? index).then(report('array-like'));
Array.fromAsync(seeds(), (value) => value + value).then(report('generator'));
Array.fromAsync(null).catch((error) => console.log(error.name));
(async () => {
  for (let tick = 1; tick < 9; tick++) console.log('tick', await tick);
})();
