// Each await costs one microtask, so a function and a chain take turns.
async function work() {
  console.log('work starts');
  await null;
  console.log('after one await');
  await null;
  console.log('after two');
}

setTimeout(function later() {
  console.log('timeout');
}, 0);
work();
Promise.resolve()
  .then(() => console.log('link 1'))
  .then(() => console.log('link 2'));
console.log('script ends');
