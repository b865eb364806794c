// An interval's next run is set before its callback, and clearing either kind of timer works with either function.
let runs = 0;
const interval = setInterval(() => {
  console.log(`run ${++runs}`);
  if (runs === 1) setTimeout(() => console.log('timeout of the same length'), 100);
  else clearTimeout(interval);
}, 100);
clearInterval(setTimeout(() => console.log('never'), 0));
clearTimeout(undefined);
clearTimeout('nonsense');
