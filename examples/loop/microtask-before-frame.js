// No frame comes between a task and its microtasks, so what a microtask changes is in the very next one.
document.body.textContent = 'set by the script';
requestAnimationFrame(() => console.log(`the frame has: ${document.body.textContent}`));
Promise.resolve().then(() => {
  document.body.textContent = 'set by a microtask';
});
