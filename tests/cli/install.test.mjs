// Makes the tarball, and follows docs/building.md in it as a user who is not root.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isSanitized } from '../support/daemon.mjs';
import { buildsByHand, shellBlocks } from '../support/docs.mjs';
import { root, run, scratchDir, tabloop } from '../support/lib.mjs';

const NOBODY = 65534;
const build = path.dirname(tabloop);
const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const skip = (isSanitized || !fs.existsSync(path.join(build, 'Makefile'))) && 'needs a build by make, without a sanitizer';

async function shell(script, options) {
  const { status, stdout, stderr } = await run('bash', ['-eo', 'pipefail', '-c', script], { detached: true, timeout: 500_000, ...options });
  assert.equal(status, 0, `${script}\n${stdout.slice(-2000)}${stderr}`);
  return stdout;
}

/** Unpacks a new tarball as `home`/source, and gives that folder. */
async function unpack(home) {
  await shell('make -s dist distdir=tabloop-test && tar -xzf tabloop-test.tar.gz -C "$HOME" && rm tabloop-test.tar.gz',
    { cwd: build, env: { PATH: process.env.PATH, HOME: home } });
  fs.renameSync(path.join(home, 'tabloop-test'), path.join(home, 'source'));
  return path.join(home, 'source');
}

/** The engine may lie in a folder that only root can read. Gives the PKG_CONFIG_PATH of a copy. */
async function copyEngine(home) {
  const PKG_CONFIG_PATH = /^PKG_CONFIG_PATH = (.*)$/m.exec(fs.readFileSync(path.join(build, 'Makefile'), 'utf8'))[1];
  const prefix = (await shell('pkg-config --variable=prefix qjs', { env: { ...process.env, PKG_CONFIG_PATH } })).trim();
  if (!user.uid || prefix.startsWith('/usr')) return PKG_CONFIG_PATH;
  const copy = path.join(home, 'engine');
  fs.cpSync(prefix, copy, { recursive: true });
  const description = path.join(copy, 'lib/pkgconfig/qjs.pc');
  fs.writeFileSync(description, fs.readFileSync(description, 'utf8').replaceAll(prefix, copy));
  return path.dirname(description);
}

test('the tarball', { skip }, async (t) => {
  const home = scratchDir(t, { 'elsewhere/page.html': '<script>console.log(1 + 1)</script>' });
  const source = await unpack(home);
  // Of this user's folders, only the toolchain's: another user may not be able to run what is in the rest.
  const PATH = [path.dirname((await shell('command -v gcc')).trim()), path.dirname(process.execPath), '/usr/bin', '/bin'].join(':');
  const env = { PATH, HOME: home, PKG_CONFIG_PATH: await copyEngine(home) };

  await t.test('holds every file of the repository', { skip: !fs.existsSync(path.join(root, '.git')) }, async () => {
    const files = (await shell('git -c safe.directory="$PWD" ls-files -z', { cwd: root })).split('\0').filter(Boolean);
    assert.deepEqual(files.filter((file) => fs.existsSync(path.join(root, file)) && !fs.existsSync(path.join(source, file))), []);
  });

  await t.test('names a missing library', async () => {
    const { status, stderr } = await run(path.join(source, 'configure'), [], {
      cwd: scratchDir(t), env: { ...env, PKG_CONFIG_LIBDIR: home, PKG_CONFIG_PATH: '' },
    });
    assert.equal(status, 1);
    assert.match(stderr, /qjs .* is missing: install libqjs-dev/);
  });

  await t.test('builds, installs and runs a page from another folder', async () => {
    // The objects of the build under test save minutes of compiling the same files again.
    await shell(`for name in .dirstamp '*.o'; do
      find base browser ipc tab tests threads tools -name "$name" -exec cp --parents -t "$HOME/source" {} +
    done`, { cwd: build, env });
    if (user.uid) await shell(`chown -R ${NOBODY}:${NOBODY} "$HOME"`, { env });
    const blocks = shellBlocks.filter(buildsByHand);
    assert.equal(blocks.length, 1);
    await shell(blocks[0].commands.join('\n'), { cwd: source, env: { ...env, SUITES: 'node10' }, ...user });
    const elsewhere = { cwd: path.join(home, 'elsewhere'), env, ...user };
    for (const file of ['man/man1/tabloop.1', 'bash-completion/completions/tabloop']) {
      assert.ok(fs.statSync(path.join(home, '.local/share', file)).size > 0);
    }
    fs.rmSync(source, { recursive: true });
    assert.equal(await shell('~/.local/bin/tabloop run page.html', elsewhere), '2\n');
  });
});
