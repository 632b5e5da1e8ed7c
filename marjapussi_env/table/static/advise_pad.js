// The question, the pad of cards and the calls. A button outlasts a redraw, which would swallow a tap that has begun.
import { card } from "./cards.js";
import { byId, classes, el, fill, isEcho } from "./dom.js";

export const SUIT_ORDER = "CDSH"; // so that black and red take turns
const LONG_QUESTION = 40;
const [ECHO_MS, ECHO_PIXELS] = [350, 16];
const buttons = new Map();
const handlers = new WeakMap();
let touch = null;

/** Like `isEcho`, but also on the touch screens that do not count taps. */
function isSecondTap(event) {
  const last = touch;
  touch = event.pointerType === "touch" ? event : null;
  const near = last && touch && Math.hypot(touch.clientX - last.clientX, touch.clientY - last.clientY) < ECHO_PIXELS;
  return isEcho(event) || Boolean(near && touch.timeStamp - last.timeStamp < ECHO_MS);
}

const click = (event) => isSecondTap(event) || handlers.get(event.currentTarget)();

function button(key, make, { tap, disabled = false, pressed = null, marks }) {
  if (!buttons.has(key)) buttons.set(key, make());
  const node = buttons.get(key);
  handlers.set(node, tap);
  node.disabled = disabled;
  if (pressed === null) node.removeAttribute("aria-pressed");
  else node.setAttribute("aria-pressed", pressed);
  for (const [name, on] of Object.entries(marks)) node.classList.toggle(name, Boolean(on));
  return node;
}

function place(parent, nodes) {
  if (nodes.length !== parent.children.length || nodes.some((node, index) => node !== parent.children[index])) fill(parent, nodes);
}

/**
 * `open` cards can be tapped, `picked` ones have been, `mine` are in the hand, and `marked` ones stand out. Each of the
 * `calls` has a `label` and a `tap`, and may have an `action` and the `content` to show in place of the label.
 */
export function drawPad({ question, deck = [], open = [], picked = null, mine = [], marked = [], tap, calls = [] }) {
  const focused = document.activeElement;
  const key = (text) =>
    button(text, () => card(text, { click }), {
      tap: () => tap(text),
      disabled: !open.includes(text),
      pressed: picked && picked.includes(text),
      marks: { mine: mine.includes(text), marked: marked.includes(text) },
    });
  const call = ({ action, label, content, primary, ...rest }) =>
    button(`${action} ${label}`, () => el("button", { "data-action": action, title: content && label, click }, content ?? label), {
      ...rest,
      marks: { primary, marked: marked.includes(action) },
    });
  const ranks = [...new Set(deck.map((text) => text.slice(0, -1)))].reverse();
  const heading = fill(byId("question"), question);
  heading.className = classes(heading.textContent.length > LONG_QUESTION && "wordy");
  place(byId("pad"), ranks.flatMap((rank) => [...SUIT_ORDER].map((suit) => key(rank + suit))));
  place(byId("calls"), calls.map(call));
  // The keyboard stays on a card that is being picked, and otherwise never rests on a move.
  if (handlers.has(focused) && (!picked || focused.disabled || !focused.isConnected)) heading.focus({ preventScroll: true });
}

/** A card in or out of those picked. */
export const toggled = (picked, text) => (picked.includes(text) ? picked.filter((each) => each !== text) : [...picked, text]);
