// https://w3c.github.io/touch-events/#touch-interface

const NUMBERS = ['screenX', 'screenY', 'clientX', 'clientY', 'pageX', 'pageY', 'radiusX', 'radiusY', 'rotationAngle', 'force'];

class Touch {
  /** @param {Record<string, any>} init */
  constructor(init) {
    if (init?.identifier === undefined || !init.target) throw new TypeError('A Touch needs an identifier and a target.');
    this.identifier = Number(init.identifier);
    this.target = init.target;
    Object.assign(this, Object.fromEntries(NUMBERS.map((name) => [name, Number(init[name] ?? 0)])));
  }
}

class TouchList {
  /** @param {Touch[]} touches */
  constructor(touches) {
    Object.assign(this, touches);
    Object.defineProperty(this, 'length', { value: touches.length });
  }

  /** @param {number} index */
  item(index) {
    return Reflect.get(this, index) ?? null;
  }

  [Symbol.iterator]() {
    return Array.prototype.values.call(this);
  }
}

/** The list for a finger on `target`, or an empty one for null. @param {any} target @param {number} x @param {number} y */
function listOfOne(target, x, y) {
  if (!target) return new TouchList([]);
  const { scrollX = 0, scrollY = 0 } = target.ownerDocument.defaultView ?? {};
  const place = { clientX: x, clientY: y, screenX: x, screenY: y, pageX: x + scrollX, pageY: y + scrollY };
  return new TouchList([new Touch({ identifier: 0, target, radiusX: 1, radiusY: 1, force: 1, ...place })]);
}

module.exports = { Touch, TouchList, listOfOne };
