// Node: an I/O callback runs in the poll phase, and the check phase is next. The immediate always wins.
require('fs').readFile(__filename, () => {
  setTimeout(() => console.log('timeout'), 0);
  setImmediate(() => console.log('immediate'));
});
