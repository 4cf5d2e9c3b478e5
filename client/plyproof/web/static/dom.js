// Building elements. Strings only ever become text nodes, so nothing from a chain or a user is markup.

function build(element, classes, attributes, children) {
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(...[value].flat().filter(Boolean));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An HTML element, named like "button.primary". */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElement(tag), classes, attributes, children);
}

/** An SVG element. */
export function s(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, attributes, children);
}

/** Replace an element's children. The focus returns to the control with the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...present(children));
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

const drawn = new WeakMap();

/** `fill`, but only if `state` has changed, so that a click or a selection in progress survives. */
export function redraw(element, state, build) {
  const text = JSON.stringify([state]);
  if (drawn.get(element) === text) return false;
  drawn.set(element, text);
  fill(element, build());
  return true;
}

/** Say something to a screen reader. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
