import { classes, el, svg } from "./dom.js";

export const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANKS = { A: "ace", K: "king", Q: "queen", J: "jack" };

export const pip = (suit, kind) =>
  svg("svg", { class: classes("pip", `suit-${suit}`, kind), "aria-hidden": "true" }, svg("use", { href: `#suit-${suit}` }));

export const isCard = (action) => !/[a-z]/.test(action);

export const cardName = (text) => `${RANKS[text.slice(0, -1)] ?? text.slice(0, -1)} of ${SUITS[text.at(-1)]}`;

/** With a `click` among the attributes, it is a button. */
export function card(text, attributes = {}, ...badges) {
  const [rank, suit] = [text.slice(0, -1), text.at(-1)];
  return el(
    attributes.click ? "button" : "span",
    {
      role: attributes.click ? null : "img",
      "aria-label": cardName(text),
      "data-action": text,
      ...attributes,
      class: classes("card", `suit-${suit}`, "KQ".includes(rank) && "half", attributes.class),
    },
    el("b", {}, rank),
    pip(suit, "small"),
    pip(suit, "large"),
    badges,
  );
}

export const backs = (count) => Array.from({ length: count }, () => el("span", { class: "card back" }));

/** An action within a line of text. */
export function inline(action) {
  const suit = action.at(-1);
  if (!(suit in SUITS)) return el("span", { class: "chip" }, action);
  const label = isCard(action) ? cardName(action) : action.slice(0, -1) + SUITS[suit];
  return el("span", { class: `chip suit-${suit}`, role: "img", "aria-label": label }, action.slice(0, -1), pip(suit));
}
