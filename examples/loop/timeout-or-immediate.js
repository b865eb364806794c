// Node: the timeout really waits 1 ms, and wins only if that has passed when the loop starts.
setTimeout(() => console.log('timeout'), 0);
setImmediate(() => console.log('immediate'));
