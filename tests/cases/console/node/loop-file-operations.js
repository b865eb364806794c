// The three styles of fs agree, and its errors name the call and the path.
const fs = require('fs');
const attempt = (run) => { try { return run(); } catch (error) { return error.message; } };
fs.mkdirSync('a/b', { recursive: true });
fs.writeFileSync('a/b/note.txt', 'héllo');
fs.appendFileSync('a/b/note.txt', Buffer.from([33]));
fs.renameSync('a/b', 'a/c');
console.log(fs.readFileSync('a/c/note.txt'), fs.readdirSync('a'), fs.existsSync('a/b'));
for (const run of [() => fs.readFileSync('absent'), () => fs.mkdirSync('a'), () => fs.readFileSync('a'), () => fs.rmdirSync('a'),
  () => fs.renameSync('x', 'y'), () => fs.writeFileSync('a/c/note.txt', '', { flag: 'wx' })]) console.log(attempt(run));
fs.open('a/c/note.txt', 'r', (error, fd) => fs.read(fd, Buffer.alloc(3), 0, 3, 3, async (error, count, bytes) => {
  console.log(count, bytes.toString());
  fs.closeSync(fd);
  const handle = await fs.promises.open('a/big', 'w');
  console.log((await handle.write('x'.repeat(1e6))).bytesWritten, (await handle.stat()).size);
  await handle.close();
  await fs.promises.rm('a', { recursive: true });
  await fs.promises.stat('a').catch(({ code, syscall, path }) => console.log(code, syscall, path));
}));
