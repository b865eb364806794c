// Run with --legacy-apis. Object.observe, which browsers dropped, also reported in a microtask.
const cart = { items: 0 };
Object.observe(cart, (changes) => {
  for (const { type, name } of changes) console.log(`${type} ${name}`);
});

setTimeout(() => console.log('timeout'), 0);
cart.items = 1;
Promise.resolve().then(() => console.log('promise'));
cart.coupon = 'SPRING';
console.log('script ends');
