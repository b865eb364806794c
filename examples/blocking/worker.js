importScripts('job.js');

for (let slice = 0, primes = 0; slice < SLICES; slice++) {
  primes += countPrimesInSlice(slice);
  postMessage({ slice, primes });
}
