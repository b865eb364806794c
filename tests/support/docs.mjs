// The commands that the docs show, taken from their own text.
import fs from 'node:fs';
import path from 'node:path';
import { root } from './lib.mjs';

function* pagesIn(folder) {
  for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* pagesIn(path.join(folder, entry.name));
    else if (entry.name.endsWith('.md')) yield path.join(folder, entry.name);
  }
}

/** Every fenced `sh` block, as { page, commands }: one command a line, without comments. */
export const shellBlocks = ['README.md', ...pagesIn('docs')].flatMap((page) => (
  [...fs.readFileSync(path.join(root, page), 'utf8').matchAll(/^ *```(?:sh|bash|shell)\n([^]*?)^ *```$/gm)].map(([, text]) => ({
    page,
    commands: text.replaceAll('\\\n', '').split('\n').map((line) => line.replace(/(^| )# .*/, '').trim()).filter(Boolean),
  }))
));

/** Such a block needs a source tree of its own, so the test of installing runs it. */
export const buildsByHand = ({ commands }) => commands.some((command) => command.startsWith('./configure'));
