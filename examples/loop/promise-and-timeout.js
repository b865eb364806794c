// The script runs to its end, then every microtask, and only then a task.
setTimeout(() => console.log('timeout'), 0);

console.log('synchronous');

new Promise((resolve) => {
  console.log('executor');
  resolve();
})
  .then(() => console.log('first then'))
  .then(() => console.log('second then'));
