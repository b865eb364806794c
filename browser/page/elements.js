// What the scripts of the report pages share.
/* exported byId, make, tinted */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Text goes in as text, never as markup. @param {string} tag @param {object} properties @param {(Node | string)[]} children */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {HTMLElement} element @param {string} hue */
function tinted(element, hue) {
  element.dataset.hue = hue;
  return element;
}
