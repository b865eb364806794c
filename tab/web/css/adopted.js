// adoptedStyleSheets is an array that takes effect as it is changed.
'use strict';

/**
 * @param {{ adoptedStyleSheets: unknown[] }} root
 * @param {unknown[]} sheets
 */
function observe(root, sheets) {
  return new Proxy(sheets, {
    set(target, key, value) {
      const changed = target.slice();
      Reflect.set(changed, key, value);
      // splice() and unshift() leave holes on their way.
      root.adoptedStyleSheets = changed.filter(() => true);
      return Reflect.set(target, key, value);
    },
  });
}

module.exports = { observe };
