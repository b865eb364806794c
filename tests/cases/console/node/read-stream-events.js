const fs = require('fs');

const watch = (name, stream) => new Promise((resolve) => {
  for (const event of ['open', 'ready', 'end', 'close']) stream.on(event, () => console.log(name, event));
  stream.on('error', (error) => console.log(name, error.code)).on('close', resolve);
});

(async () => {
  fs.writeFileSync('seeds.txt', 'basil, thyme, sage');
  const part = fs.createReadStream('seeds.txt', { encoding: 'utf8', start: 7, end: 14, highWaterMark: 5 });
  await watch('part', part.on('data', (text) => console.log(text)));
  await watch('absent', fs.createReadStream('absent.txt'));
  for await (const chunk of fs.createReadStream('seeds.txt', { highWaterMark: 10 })) console.log(chunk.length > 0);

  const closed = fs.createReadStream('seeds.txt');
  closed.close();
  setImmediate(() => console.log('immediate'));
  closed.on('close', () => console.log('closed'));
})();
