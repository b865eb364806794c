// Puts Date on the tab's clock, for when that is not the real one.
'use strict';

/** @param {() => number} now */
function replaceDate(now) {
  const RealDate = Date;
  RealDate.now = now;
  const TabDate = new Proxy(RealDate, {
    apply: () => String(new RealDate(now())),
    construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [now()], newTarget),
  });
  RealDate.prototype.constructor = TabDate;
  globalThis.Date = TabDate;
}

/** A repeatable run draws the same numbers each time: a Weyl sequence through a 32-bit mixer. */
function seedRandom() {
  let counter = 0;
  const draw = () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
  Math.random = function random() {
    return (draw() * 2 ** 21 + (draw() >>> 11)) / 2 ** 53;
  };
}

/**
 * @param {() => number} now
 * @param {boolean} isRepeatable
 */
exports.install = (now, isRepeatable) => {
  replaceDate(now);
  if (isRepeatable) seedRandom();
};
