// https://html.spec.whatwg.org/multipage/dnd.html#the-datatransfer-interface
const File = require('File');
const FileLists = require('FileLists');

/** @type {Record<string, string>} */
const LEGACY_TYPES = { text: 'text/plain', url: 'text/uri-list' };

/** @param {unknown} format */
function typeOf(format) {
  const type = `${format}`.toLowerCase();
  return Object.hasOwn(LEGACY_TYPES, type) ? LEGACY_TYPES[type] : type;
}

/** @type {WeakMap<DataTransferItem, any>} a string or a File */
const contents = new WeakMap();

class DataTransferItem {
  /** @param {any} content @param {string} type */
  constructor(content, type) {
    contents.set(this, content);
    this.kind = typeof content === 'string' ? 'string' : 'file';
    this.type = type;
  }

  getAsFile() {
    return this.kind === 'file' ? contents.get(this) : null;
  }

  /** @param {((text: string) => void) | null} callback */
  getAsString(callback) {
    if (this.kind === 'string') Promise.resolve(contents.get(this)).then(callback);
  }
}

class DataTransferItemList {
  constructor() {
    Object.defineProperty(this, 'length', { value: 0, writable: true });
  }

  /** @param {unknown} data @param {string} [type] */
  add(data, type) {
    const isFile = data instanceof File;
    if (!isFile && type === undefined) throw new TypeError('add() takes a File, or a string and its type.');
    const item = isFile ? new DataTransferItem(data, /** @type {any} */ (data).type) : new DataTransferItem(`${data}`, `${type}`.toLowerCase());
    if (!isFile && indexOfText(this, item.type) >= 0) throw new DOMException(`There is already an item of type '${type}'.`, 'NotSupportedError');
    Array.prototype.push.call(this, item);
    return item;
  }

  /** @param {number} index */
  remove(index) {
    if (index >= 0) Array.prototype.splice.call(this, index, 1);
  }

  clear() {
    Array.prototype.splice.call(this, 0, Infinity);
  }

  /** @returns {Iterator<DataTransferItem>} */
  [Symbol.iterator]() {
    return Array.prototype.values.call(this);
  }
}

/** @param {DataTransferItemList} items @param {string} type */
const indexOfText = (items, type) => [...items].findIndex((item) => item.kind === 'string' && item.type === type);

class DataTransfer {
  #items = new DataTransferItemList();
  dropEffect = 'none';
  effectAllowed = 'none';

  get items() {
    return this.#items;
  }

  get types() {
    const types = [...this.#items].filter((item) => item.kind === 'string').map((item) => item.type);
    return Object.freeze(this.files.length > 0 ? [...types, 'Files'] : types);
  }

  get files() {
    return FileLists.of(...[...this.#items].map((item) => item.getAsFile()));
  }

  /** @param {string} format */
  getData(format) {
    return contents.get([...this.#items][indexOfText(this.#items, typeOf(format))]) ?? '';
  }

  /** @param {string} format @param {string} data */
  setData(format, data) {
    this.clearData(format);
    this.#items.add(`${data}`, typeOf(format));
  }

  /** @param {string} [format] */
  clearData(format) {
    for (const type of format === undefined ? this.types : [typeOf(format)]) this.#items.remove(indexOfText(this.#items, type));
  }
}

/** @param {string | null} text */
function transferOf(text) {
  const transfer = new DataTransfer();
  if (text !== null) transfer.setData('text', text);
  return transfer;
}

/** @param {DataTransfer} transfer */
const textOf = (transfer) => transfer.getData('text');

module.exports = { DataTransfer, DataTransferItem, DataTransferItemList, textOf, transferOf };
