// DOMPoint and DOMMatrix: https://drafts.fxtf.org/geometry/
'use strict';

const AXES = ['x', 'y', 'z', 'w'];
const INDICES = [...Array(16).keys()];
/** Matrices are 16 numbers, column by column. */
const IDENTITY = INDICES.map((i) => Number(i % 5 === 0));
const CELLS = INDICES.map((i) => `m${(i >> 2) + 1}${(i & 3) + 1}`);
/** @type {Record<string, number>} */
const FLAT_CELLS = { a: 0, b: 1, c: 4, d: 5, e: 12, f: 13 };
const FLAT = Object.values(FLAT_CELLS);
/** @type {Record<string, number>} */
const UNITS = {
  '': 1, px: 1, in: 96, cm: 96 / 2.54, mm: 96 / 25.4, pt: 4 / 3, pc: 16, deg: 1, rad: 180 / Math.PI, grad: 0.9, turn: 360,
};

/** @type {WeakMap<object, number[]>} */
const numbers = new WeakMap();
/** The matrices that have left the plane. @type {WeakSet<object>} */
const solid = new WeakSet();

/** @param {object} owner */
function numbersOf(owner) {
  const found = numbers.get(owner);
  if (!found) throw new TypeError('Illegal invocation');
  return found;
}

/**
 * @param {Function} readOnly
 * @param {Function} writable
 * @param {[string, number][]} fields
 */
function defineFields(readOnly, writable, fields) {
  for (const [name, index] of fields) {
    /** @this {object} */
    const get = function () { return numbersOf(this)[index]; };
    /** @type {(this: object, value: number) => void} */
    const set = function (value) {
      numbersOf(this)[index] = +value;
      if (!FLAT.includes(index) && +value !== IDENTITY[index]) solid.add(this);
    };
    Object.defineProperty(readOnly.prototype, name, { get, enumerable: true, configurable: true });
    Object.defineProperty(writable.prototype, name, { get, set, enumerable: true, configurable: true });
  }
  for (const { prototype, name } of [readOnly, writable]) {
    Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  }
}

/** @type {(matrix: number[], column: number[]) => number[]} */
const apply = (matrix, column) => AXES.map((_, row) => column.reduce((sum, value, k) => sum + matrix[k * 4 + row] * value, 0));
/** @type {(left: number[], right: number[]) => number[]} */
const product = (left, right) => AXES.flatMap((_, k) => apply(left, right.slice(k * 4, k * 4 + 4)));
/** @type {(cells: Record<number, number>) => number[]} */
const identityWith = (cells) => Object.assign([...IDENTITY], cells);
/** @type {(six: number[]) => number[]} */
const fromFlat = (six) => identityWith(Object.fromEntries(FLAT.map((index, k) => [index, six[k]])));
const translation = (x = 0, y = 0, z = 0) => identityWith({ 12: +x, 13: +y, 14: +z });
const scaling = (x = 1, y = x, z = 1) => identityWith({ 0: +x, 5: +y, 10: +z });
const skewing = (x = 0, y = 0) => identityWith({ 1: Math.tan(y * Math.PI / 180), 4: Math.tan(x * Math.PI / 180) });

function rotation(x = 0, y = 0, z = 0, degrees = 0) {
  const length = Math.hypot(x, y, z);
  if (!length) return [...IDENTITY];
  [x, y, z] = [x / length, y / length, z / length];
  const exact = degrees % 90 === 0 ? Math.round : Number;
  const [sin, cos] = [exact(Math.sin(degrees * Math.PI / 180)), exact(Math.cos(degrees * Math.PI / 180))];
  const rest = 1 - cos;
  return [
    cos + x * x * rest, x * y * rest + z * sin, x * z * rest - y * sin, 0,
    x * y * rest - z * sin, cos + y * y * rest, y * z * rest + x * sin, 0,
    x * z * rest + y * sin, y * z * rest - x * sin, cos + z * z * rest, 0,
    0, 0, 0, 1,
  ];
}

/** All NaN if there is none. @param {number[]} m */
function inverseOf(m) {
  /** @type {(column: number, row: number) => number} */
  const cofactor = (column, row) => {
    const [a, b, c, d, e, f, g, h, i] = m.filter((_, k) => k >> 2 !== column && (k & 3) !== row);
    return (-1) ** (column + row) * (a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g));
  };
  const determinant = AXES.reduce((sum, _, row) => sum + m[row] * cofactor(0, row), 0) || NaN;
  return INDICES.map((k) => cofactor(k & 3, k >> 2) / determinant + 0);
}

/** @type {Record<string, (...values: number[]) => number[]>} */
const FUNCTIONS = {
  matrix: (...six) => fromFlat(six),
  matrix3d: (...cells) => cells,
  translate: translation,
  translate3d: translation,
  translatex: (x) => translation(x),
  translatey: (y) => translation(0, y),
  translatez: (z) => translation(0, 0, z),
  scale: scaling,
  scale3d: scaling,
  scalex: (x) => scaling(x, 1),
  scaley: (y) => scaling(1, y),
  scalez: (z) => scaling(1, 1, z),
  rotate: (angle) => rotation(0, 0, 1, angle),
  rotate3d: rotation,
  rotatex: (angle) => rotation(1, 0, 0, angle),
  rotatey: (angle) => rotation(0, 1, 0, angle),
  rotatez: (angle) => rotation(0, 0, 1, angle),
  skew: skewing,
  skewx: (x) => skewing(x),
  skewy: (y) => skewing(0, y),
  perspective: (distance) => identityWith({ 11: -1 / distance }),
};

/** @param {string} text */
function parseTransform(text) {
  let cells = [...IDENTITY];
  let is2D = true;
  const rest = text.toLowerCase().replace(/([a-z3]+)\(([^)]*)\)/g, (whole, name, list) => {
    if (!Object.hasOwn(FUNCTIONS, name)) return whole;
    const values = list.split(',').map((/** @type {string} */ value) => (
      parseFloat(value) * UNITS[/[a-z%]*$/.exec(value.trim())?.[0] ?? '']
    ));
    cells = product(cells, FUNCTIONS[name](...values));
    is2D &&= !/3d|z$|rotate[xy]|perspective/.test(name);
    return '';
  });
  if (!/^\s*(none)?\s*$/.test(rest) || !cells.every(Number.isFinite)) {
    throw new DOMException(`Failed to parse '${text}' as a transform.`, 'SyntaxError');
  }
  return { cells, is2D };
}

class DOMPointReadOnly {
  constructor(x = 0, y = 0, z = 0, w = 1) { numbers.set(this, [+x, +y, +z, +w]); }

  /** @param {DOMPointInit} [point] */
  static fromPoint({ x, y, z, w } = {}) { return new this(x, y, z, w); }

  /** @param {any} [matrix] */
  matrixTransform(matrix) { return new DOMPoint(...apply(numbersOf(DOMMatrix.fromMatrix(matrix)), numbersOf(this))); }

  toJSON() { return Object.fromEntries(AXES.map((name, i) => [name, numbersOf(this)[i]])); }
}

class DOMPoint extends DOMPointReadOnly {}

/**
 * @template {object} T
 * @param {T} matrix
 * @param {{ cells: number[], is2D: boolean }} value
 */
function assign(matrix, { cells, is2D }) {
  numbers.set(matrix, cells);
  if (is2D) solid.delete(matrix);
  else solid.add(matrix);
  return matrix;
}

/** @param {number[]} cells */
const isFlat = (cells) => cells.every((value, i) => FLAT.includes(i) || value === IDENTITY[i]);

/**
 * @template {object} T
 * @param {T} matrix
 * @param {number[][]} steps
 */
const multiplyBy = (matrix, ...steps) => assign(matrix, {
  cells: steps.reduce(product, numbersOf(matrix)), is2D: !solid.has(matrix) && steps.every(isFlat),
});

class DOMMatrixReadOnly {
  /** @param {string | Iterable<number>} [init] */
  constructor(init = [1, 0, 0, 1, 0, 0]) {
    if (typeof init === 'string') {
      assign(this, parseTransform(init));
      return;
    }
    const values = Array.from(init, Number);
    if (values.length !== 6 && values.length !== 16) throw new TypeError('A matrix needs 6 or 16 numbers');
    assign(this, { cells: values.length === 6 ? fromFlat(values) : values, is2D: values.length === 6 });
  }

  /** @param {any} [other] */
  static fromMatrix(other = {}) {
    const flat = fromFlat(Object.entries(FLAT_CELLS).map(([name, i]) => other[name] ?? IDENTITY[i]));
    const cells = CELLS.map((name, i) => Number(other[name] ?? flat[i]));
    return assign(new this(), { cells, is2D: other.is2D ?? isFlat(cells) });
  }

  /** @param {Float32Array} array */
  static fromFloat32Array(array) { return new this(array); }

  /** @param {Float64Array} array */
  static fromFloat64Array(array) { return new this(array); }

  get is2D() { return !solid.has(this); }

  get isIdentity() { return numbersOf(this).every((value, i) => value === IDENTITY[i]); }

  flipX() { return multiplyBy(DOMMatrix.fromMatrix(this), scaling(-1, 1)); }

  flipY() { return multiplyBy(DOMMatrix.fromMatrix(this), scaling(1, -1)); }

  scaleNonUniform(x = 1, y = 1) { return multiplyBy(DOMMatrix.fromMatrix(this), scaling(x, y)); }

  /** @param {DOMPointInit} [point] */
  transformPoint(point) { return DOMPoint.fromPoint(point).matrixTransform(this); }

  toFloat32Array() { return Float32Array.from(numbersOf(this)); }

  toFloat64Array() { return Float64Array.from(numbersOf(this)); }

  toJSON() {
    const cells = numbersOf(this);
    const fields = MATRIX_FIELDS.map(([name, i]) => [name, cells[i]]);
    return { ...Object.fromEntries(fields), is2D: this.is2D, isIdentity: this.isIdentity };
  }

  toString() {
    const cells = numbersOf(this);
    if (!cells.every(Number.isFinite)) throw new DOMException('The matrix is not finite.', 'InvalidStateError');
    return this.is2D ? `matrix(${FLAT.map((i) => cells[i]).join(', ')})` : `matrix3d(${cells.join(', ')})`;
  }
}

class DOMMatrix extends DOMMatrixReadOnly {
  /** @param {any} [other] */
  multiplySelf(other) { return multiplyBy(this, numbersOf(DOMMatrix.fromMatrix(other))); }

  /** @param {any} [other] */
  preMultiplySelf(other) {
    const result = multiplyBy(DOMMatrix.fromMatrix(other), numbersOf(this));
    return assign(this, { cells: numbersOf(result), is2D: this.is2D && result.is2D });
  }

  translateSelf(x = 0, y = 0, z = 0) { return multiplyBy(this, translation(x, y, z)); }

  scaleSelf(x = 1, y = x, z = 1, originX = 0, originY = 0, originZ = 0) {
    return multiplyBy(this, translation(originX, originY, originZ), scaling(x, y, z), translation(-originX, -originY, -originZ));
  }

  scale3dSelf(scale = 1, originX = 0, originY = 0, originZ = 0) {
    return this.scaleSelf(scale, scale, scale, originX, originY, originZ);
  }

  /** @param {number[]} angles */
  rotateSelf(...angles) {
    const [x, y, z] = angles.length === 1 ? [0, 0, ...angles] : angles;
    return multiplyBy(this, rotation(0, 0, 1, z), rotation(0, 1, 0, y), rotation(1, 0, 0, x));
  }

  rotateFromVectorSelf(x = 0, y = 0) { return this.rotateSelf(Math.atan2(y, x) * 180 / Math.PI); }

  rotateAxisAngleSelf(x = 0, y = 0, z = 0, angle = 0) { return multiplyBy(this, rotation(x, y, z, angle)); }

  skewXSelf(angle = 0) { return multiplyBy(this, skewing(angle)); }

  skewYSelf(angle = 0) { return multiplyBy(this, skewing(0, angle)); }

  invertSelf() {
    const cells = inverseOf(numbersOf(this));
    return assign(this, { cells, is2D: this.is2D && !Number.isNaN(cells[0]) });
  }

  /** @param {string} text */
  setMatrixValue(text) { return assign(this, parseTransform(String(text))); }
}

// Each operation also comes in a form that works on a copy.
for (const name of Object.getOwnPropertyNames(DOMMatrix.prototype).filter((key) => /^(?!pre).*Self$/.test(key))) {
  const operate = /** @type {any} */ (DOMMatrix.prototype)[name];
  Object.defineProperty(DOMMatrixReadOnly.prototype, name === 'invertSelf' ? 'inverse' : name.slice(0, -4), {
    value(/** @type {unknown[]} */ ...values) { return operate.apply(DOMMatrix.fromMatrix(this), values); },
    writable: true,
    configurable: true,
  });
}

/** @type {(names: string[]) => [string, number][]} */
const numbered = (names) => names.map((name, i) => [name, i]);
const MATRIX_FIELDS = [...Object.entries(FLAT_CELLS), ...numbered(CELLS)];
defineFields(DOMPointReadOnly, DOMPoint, numbered(AXES));
defineFields(DOMMatrixReadOnly, DOMMatrix, MATRIX_FIELDS);

module.exports = {
  DOMPoint,
  DOMPointReadOnly,
  DOMMatrix,
  DOMMatrixReadOnly,
  WebKitCSSMatrix: DOMMatrix,
  makeMatrix: (/** @type {number[]} */ ...six) => new DOMMatrix(six),
  makePoint: (x = 0, y = 0) => new DOMPoint(x, y),
};
