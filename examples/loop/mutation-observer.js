// A MutationObserver hears of all the changes at once, in a microtask that the first change queued.
new MutationObserver((records) => console.log(`${records.length} changes`))
  .observe(document.body, { attributes: true });

setTimeout(() => console.log('timeout'), 0);
document.body.title = 'one';
Promise.resolve().then(() => console.log('promise'));
document.body.title = 'two';
console.log('script ends');
