// What /proc says of a browser's processes.
import fs from 'node:fs';

/** Gives '' for a process that has ended meanwhile. */
export function readProc(file, read = fs.readFileSync) {
  try {
    return read(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The ids of a process and all its descendants. */
export function processTree(pid) {
  const parents = fs.readdirSync('/proc').filter(Number).map((id) =>
    [Number(id), Number(/^PPid:\s+(\d+)/m.exec(readProc(`${id}/status`))?.[1])]);
  const below = (id) => [id, ...parents.flatMap(([child, parent]) => (parent === id ? below(child) : []))];
  return pid ? below(pid) : [];
}
