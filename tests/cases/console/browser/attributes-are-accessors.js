// Each line is the first use of its attribute, which is when the engine makes the functions.
const describe = (holder, name) => {
  const { get, set, enumerable, configurable } = Object.getOwnPropertyDescriptor(holder, name);
  console.log(`${get.name}, ${set?.name}, ${get.length}, ${set?.length}, ${enumerable}, ${configurable}`);
};
describe(Element.prototype, 'slot');
describe(Node.prototype, 'baseURI');
describe(HTMLElement.prototype, 'onwheel');
describe(window, 'location');

Object.defineProperty(Element.prototype, 'ariaLabel', { enumerable: false });
describe(Element.prototype, 'ariaLabel');
console.log(delete HTMLElement.prototype.lang, 'lang' in document.documentElement);

const link = document.createElement('a');
link.rel = 'next';
console.log(Object.hasOwn(link, 'rel'), link.getAttribute('rel'));
console.log(Reflect.set(link, 'localName', 'b'), link.localName);
console.log(Object.isFrozen(Object.freeze(HTMLMetaElement.prototype)));

window.TreeWalker = 7;
console.log(JSON.stringify(Object.getOwnPropertyDescriptor(window, 'TreeWalker')));

try {
  document.documentElement.outerHTML = '';
} catch (error) {
  console.log(error.name, /\n +at set /.test(error.stack));
}
