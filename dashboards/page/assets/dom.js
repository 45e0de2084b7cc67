// Builds DOM nodes. A string child always becomes a text node.

/**
 * @typedef {Record<string, string | number | undefined>} Attributes
 * @typedef {Node | string | false | undefined} Child
 */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Sets a text only if it differs, so a screen reader doesn't announce it again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Replaces an element's children. The focus moves to the new child with the
 * same data-key, or to the panel if that has gone.
 * @param {Element} parent
 * @param {(Node | string)[]} children
 */
export function replace(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused !== parent && parent.contains(focused);
  const key = focused?.getAttribute('data-key');
  const namesakes = () => [...parent.querySelectorAll('[data-key]')].filter((e) => e.getAttribute('data-key') === key);
  const rank = hadFocus ? namesakes().findIndex((e) => e === focused) : -1;
  parent.replaceChildren(...children);
  if (!hadFocus) return;
  const successor = focused?.isConnected ? focused : namesakes()[rank] ?? namesakes()[0] ?? parent.closest('[tabindex]');
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}
