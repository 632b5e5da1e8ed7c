import { classes, el, svg } from "./dom.js";

export const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANKS = { A: "ace", K: "king", Q: "queen", J: "jack" };
const SYMBOLS = { "♣": "C", "♦": "D", "♥": "H", "♠": "S" };
const SHAPES = {
  C: "M28 27a22 22 0 1 1 44 0 22 22 0 1 1-44 0zM3 58a22 22 0 1 1 44 0 22 22 0 1 1-44 0zM53 58a22 22 0 1 1 44 0 22 22 0 1 1-44 0zM42 42h16c-6 26-2 44 10 55H32c12-11 16-29 10-55z",
  D: "M50 1Q67 28 89 50 67 72 50 99 33 72 11 50 33 28 50 1z",
  H: "M50 95C36 74 4 57 4 31 4 5 41-1 50 27 59-1 96 5 96 31 96 57 64 74 50 95z",
  S: "M50 2C38 22 6 38 6 60c0 21 28 26 40 9-1 13-5 22-13 28h34c-8-6-12-15-13-28 12 17 40 12 40-9C94 38 62 22 50 2z",
};

export const pip = (suit, kind) =>
  svg("svg", { class: classes("pip", `suit-${suit}`, kind), viewBox: "0 0 100 100", "aria-hidden": "true" }, svg("path", { d: SHAPES[suit] }));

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

/** A text with its suit symbols drawn as on the cards. */
export const withSuits = (text) => [...text].map((letter) => (letter in SYMBOLS ? el("span", { class: "chip" }, pip(SYMBOLS[letter])) : letter));

/** An action within a line of text. */
export function inline(action) {
  const suit = action.at(-1);
  if (!(suit in SUITS)) return el("span", { class: "chip" }, action);
  const label = isCard(action) ? cardName(action) : action.slice(0, -1) + SUITS[suit];
  return el("span", { class: `chip suit-${suit}`, role: "img", "aria-label": label }, action.slice(0, -1), pip(suit));
}
