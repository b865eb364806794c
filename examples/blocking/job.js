// The heavy job that these pages share: count the primes below a limit, one slice of numbers at a time.
const SLICES = 100;
const SLICE_SIZE = 1600;

function countPrimesInSlice(slice) {
  let count = 0;
  for (let number = Math.max(slice * SLICE_SIZE, 2); number < (slice + 1) * SLICE_SIZE; number++) {
    let divisor = 2;
    while (divisor * divisor <= number && number % divisor !== 0) divisor++;
    if (divisor * divisor > number) count++;
  }
  return count;
}

function showProgress(slice, primes) {
  document.querySelector('progress').value = (slice + 1) / SLICES;
  document.querySelector('output').textContent = `${primes} primes`;
}

function afterFirstPaint(start) {
  requestAnimationFrame(() => setTimeout(start));
}
