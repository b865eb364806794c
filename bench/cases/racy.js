// Several task sources, so that there are many orders to find.
for (const name of 'abc') {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => console.log(`message ${name}`);
  port2.postMessage(0);
  setTimeout(() => console.log(`timer ${name}`));
}
requestAnimationFrame(() => console.log('frame'));
