// The values that SVG elements' attributes have for script. Nothing animates them, so `animVal` is `baseVal`.

const XLINK = 'http://www.w3.org/1999/xlink';
/** Each unit's position is its `unitType`. */
const UNITS = ['unknown', '', '%', 'em', 'ex', 'px', 'cm', 'mm', 'in', 'pt', 'pc'];
/** @type {Record<string, number>} */
const PIXELS = { '': 1, px: 1, cm: 96 / 2.54, mm: 96 / 25.4, in: 96, pt: 96 / 72, pc: 16 };

/** @param {string | null} text */
const numbersIn = (text) => (text?.match(/[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/gi) ?? []).map(Number);

class SVGAnimatedString {
  #element;
  #name;

  /** @param {any} element @param {string} name */
  constructor(element, name) {
    this.#element = element;
    this.#name = name;
  }

  get baseVal() {
    return this.#element.getAttribute(this.#name) ?? this.#element.getAttributeNS(XLINK, this.#name) ?? '';
  }

  set baseVal(value) {
    this.#element.setAttribute(this.#name, value);
  }

  get animVal() {
    return this.baseVal;
  }
}

class SVGLength {
  #element;
  #name;

  /** @param {any} element @param {string} name */
  constructor(element, name) {
    this.#element = element;
    this.#name = name;
  }

  get valueAsString() {
    const fillsViewport = this.#element.localName === 'svg' && /^(width|height)$/.test(this.#name);
    return this.#element.getAttribute(this.#name)?.trim() ?? (fillsViewport ? '100%' : '0');
  }

  set valueAsString(text) {
    this.#element.setAttribute(this.#name, text);
  }

  get valueInSpecifiedUnits() {
    return parseFloat(this.valueAsString) || 0;
  }

  get unitType() {
    return Math.max(UNITS.indexOf(this.valueAsString.replace(/^.*[\d.]/, '')), 0);
  }

  get value() {
    const unit = UNITS[this.unitType];
    return this.valueInSpecifiedUnits * (unit === '%' ? this.#whole() / 100 : PIXELS[unit] ?? this.#fontUnit(unit));
  }

  set value(pixels) {
    this.valueAsString = `${pixels}`;
  }

  /** What 100% is. */
  #whole() {
    const viewport = this.#element.ownerSVGElement;
    const side = /y|height/.test(this.#name) ? 'height' : 'width';
    if (!viewport) return this.#element.getBoundingClientRect()[side] * 100 / this.valueInSpecifiedUnits || 0;
    return viewport.viewBox.baseVal[side] || viewport.getBoundingClientRect()[side];
  }

  /** @param {string} unit */
  #fontUnit(unit) {
    const size = parseFloat(this.#element.ownerDocument.defaultView?.getComputedStyle(this.#element).fontSize) || 16;
    return unit === 'ex' ? size / 2 : size;
  }
}

class SVGAnimatedLength {
  /** @param {SVGLength} length */
  constructor(length) {
    this.baseVal = this.animVal = length;
  }
}

/** @param {any} element @param {string} name */
function animatedRect(element, name) {
  const rect = {};
  const read = () => [...numbersIn(element.getAttribute(name)), 0, 0, 0, 0].slice(0, 4);
  ['x', 'y', 'width', 'height'].forEach((key, index) => Object.defineProperty(rect, key, {
    enumerable: true,
    get: () => read()[index],
    set(value) {
      element.setAttribute(name, read().map((old, at) => (at === index ? value : old)).join(' '));
    },
  }));
  return { baseVal: rect, animVal: rect };
}

/** @typedef {number[]} Matrix a, b, c, d, e and f */

/** @param {Matrix} left @param {Matrix} right */
const multiply = ([a, b, c, d, e, f], [g, h, i, j, k, l]) =>
  [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
/** @param {number} degrees */
const radians = (degrees) => degrees * Math.PI / 180;

/**
 * Each function's position, from 1, is its transform's `type`.
 * @type {Record<string, (...numbers: number[]) => Matrix>}
 */
const TRANSFORMS = {
  matrix: (...numbers) => numbers,
  translate: (x, y = 0) => [1, 0, 0, 1, x, y],
  scale: (x, y = x) => [x, 0, 0, y, 0, 0],
  rotate(angle, x = 0, y = 0) {
    const [sin, cos] = [Math.sin(radians(angle)), Math.cos(radians(angle))];
    return multiply([cos, sin, -sin, cos, x, y], [1, 0, 0, 1, -x, -y]);
  },
  skewX: (angle) => [1, 0, Math.tan(radians(angle)), 1, 0, 0],
  skewY: (angle) => [1, Math.tan(radians(angle)), 0, 1, 0, 0],
};

/** A list that can be read and consolidated. Missing: its other changes. */
class SVGTransformList {
  #element;

  /** @param {any} element */
  constructor(element) {
    this.#element = element;
  }

  #items() {
    const calls = `${this.#element.getAttribute('transform')}`.matchAll(/(\w+)\s*\(([^)]*)\)/g);
    return Array.from(calls).filter(([, name]) => Object.hasOwn(TRANSFORMS, name)).map(([, name, numbers]) =>
      ({ type: Object.keys(TRANSFORMS).indexOf(name) + 1, values: TRANSFORMS[name](...numbersIn(numbers)) }));
  }

  get numberOfItems() {
    return this.#items().length;
  }

  get length() {
    return this.numberOfItems;
  }

  /** @param {number} index */
  getItem(index) {
    const item = this.#items()[index];
    if (!item) throw new DOMException(`There is no transform at ${index}.`, 'IndexSizeError');
    const [a, b, c, d, e, f] = item.values;
    return { type: item.type, matrix: { a, b, c, d, e, f } };
  }

  consolidate() {
    const matrices = this.#items().map(({ values }) => values);
    if (matrices.length === 0) return null;
    this.#element.setAttribute('transform', `matrix(${matrices.reduce(multiply).join(' ')})`);
    return this.getItem(0);
  }
}

module.exports = {
  SVGAnimatedLength,
  SVGAnimatedString,
  SVGLength,
  animatedRect,
  /** @param {any} element @param {string} name */
  animatedString: (element, name) => new SVGAnimatedString(element, name),
  /** @param {any} element @param {string} name */
  animatedLength: (element, name) => new SVGAnimatedLength(new SVGLength(element, name)),
  /** @param {any} element */
  animatedTransforms(element) {
    const list = new SVGTransformList(element);
    return { baseVal: list, animVal: list };
  },
};
