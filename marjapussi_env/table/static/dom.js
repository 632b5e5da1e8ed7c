// Everything is built from nodes and text, never from markup, so a name in a record stays text.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

export const percent = (share) => `${Math.round(100 * share)}%`;

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? "" : "."}`;

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function notify(text) {
  const notice = byId("notice");
  if (text && notice.textContent === sentence(text)) return; // a screen reader would say it again
  notice.hidden = !text;
  fill(notice, text && [sentence(text), el("button", { class: "dismiss", "aria-label": "Dismiss", click: () => notify(null) })]);
}

/** Takes this notice down, and leaves any other. */
export function retract(text) {
  if (byId("notice").textContent === sentence(text)) notify(null);
}

/** A node as it is read aloud, with its cards by name. */
export function spoken(node) {
  if (!(node instanceof Element)) return node.textContent;
  const text = node.getAttribute("aria-label") ?? [...node.childNodes].map(spoken).join("");
  return node.matches("b, .chip") ? text : ` ${text} `;
}

export function say(...texts) {
  const text = texts.filter(Boolean).join(" ").replace(/\s+/g, " ").trim();
  if (byId("spoken").textContent !== text) byId("spoken").textContent = text;
}

/** Shortcuts leave dialogs, the browser's own keys and fields alone, except for fields marked `data-shortcuts`. */
export const isShortcut = (event) =>
  !(
    event.ctrlKey ||
    event.metaKey ||
    event.altKey ||
    document.querySelector("dialog[open]") ||
    event.target.closest(":is(select, input):not([data-shortcuts])")
  );

/** The second half of a double click, which lands on whatever the first half has put under the pointer. */
export const isEcho = (event) => event.detail > 1;
