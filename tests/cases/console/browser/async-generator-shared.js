// Every request that waits on a generator is answered when it ends, however it ends.
async function* jobs() {
  yield* ['sow', 'water'];
}
async function work(name, source) {
  for await (const job of source) console.log(name, job);
  console.log(name, 'rests');
}
const source = jobs();
Promise.all(['a', 'b', 'c', 'd', 'e'].map((name) => work(name, source))).then(async () => {
  const closed = jobs();
  const answers = await Promise.allSettled([closed.return('shut'), closed.next(), closed.throw('late'), closed.next()]);
  console.log(JSON.stringify(answers));
});
