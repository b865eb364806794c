// An error remembers the call stack of the moment it was made.
function parse() {
  throw new Error('bad input');
}
function load() {
  parse();
}
function start() {
  load();
}

try {
  start();
} catch (error) {
  console.log(error.message);
  for (const [, name] of error.stack.matchAll(/at (parse|load|start) /g)) console.log(`at ${name}`);
}
