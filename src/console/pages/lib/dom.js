// Makes elements.  Text enters the page only as text nodes, so a name from the network is never markup.

/** @param {Child} child @returns {(Node | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) {
    return child.flatMap(flatten);
  }
  return child instanceof Node ? [child] : child || child === 0 ? [String(child)] : [];
}

/** Replaces what is in 'parent'. @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...flatten(children));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number | boolean | null | undefined>} attributes A text is the class.
 * @param {Child[]} children
 */
export function h(tag, attributes = "", ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value !== false && value != null && (value || name !== "class")) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, children);
  return element;
}

/** A name from the network, kept from turning the text around it right to left. @param {Child} text */
export const name = (text) => h("bdi", "", text);

/** @param {Child[]} items @param {string} separator @returns {Child} */
export function joined(items, separator = " · ") {
  return items.filter(Boolean).map((item, index) => [index > 0 && separator, item]);
}
