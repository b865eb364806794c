async function* rows(name, failsToClose) {
  try {
    yield* [1, 2, 3];
  } finally {
    await new Promise((resolve) => setTimeout(resolve));
    console.log(name, 'closed');
    if (failsToClose) await Promise.reject(new Error('ignored'));
  }
}
const ways = {
  async throws() {
    for await (const row of rows('throws', true)) throw new Error(`row ${row}`);
  },
  async nested() {
    for await (const outer of rows('outer')) for await (const inner of rows('inner')) await Promise.reject(new Error(outer + inner));
  },
  async lacksReturn() {
    for await (const row of { [Symbol.asyncIterator]: () => ({ next: () => ({ value: 7 }) }) }) throw new Error(row);
  },
  async leaves() {
    const seen = [];
    beds: for await (const outer of rows('beds')) {
      for await (const inner of rows('plants')) {
        try {
          if (inner === 1) continue;
          if (outer === 1) continue beds;
          if (outer === 2) break;
          return seen.join();
        } finally {
          seen.push(`${outer}${inner}`);
        }
      }
    }
  },
  async delegates() {
    const copy = (async function* () { for await (const row of rows('source')) yield row; })();
    await copy.next();
    await copy.throw(new Error('from outside'));
  },
};
(async () => {
  for (const [name, way] of Object.entries(ways)) console.log(name, await way().catch((error) => error.message));
})();
