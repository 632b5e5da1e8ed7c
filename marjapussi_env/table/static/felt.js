// Draws a scene. It knows no rules: what is legal, and why not, comes from the server.
import { SUITS, backs, card, cardName, pip } from "./cards.js";
import { byId, classes, el, fill } from "./dom.js";

const PLACES = { 3: ["south", "west", "east"], 4: ["south", "west", "north", "east"] };
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function plate(table, scene, seat) {
  const agent = table.agents?.[seat];
  return el(
    "div",
    { class: classes("plate", `side-${seat % table.sides.length}`, scene.turn === seat && "to-act") },
    el("b", {}, table.seats[seat]),
    agent && table.seats[seat] !== "You" && el("span", { class: "agent", title: agent }, agent),
    el("span", {}, plural(scene.tricksWon[seat], "trick"), scene.dealer === seat && ", dealer"),
  );
}

function bubbles(scene, seat, bottom) {
  const said = scene.talk.filter((each) => each.seat === seat).map((each) => each.text);
  if (scene.widow.exchanging && scene.widow.taker === seat && seat !== bottom) said.push("I take the widow, and discard.");
  return said.length > 0 && el("div", { class: "bubble" }, said.map((text) => el("p", {}, text)));
}

function trickCards(trick, place, fresh) {
  return trick.cards.map(({ seat, card: text }, index) =>
    card(text, {
      class: classes(place(seat), seat === trick.winner && "taking", fresh && index === trick.cards.length - 1 && "fresh"),
    }),
  );
}

function centre(table, scene, place, fresh) {
  const finished = scene.trick.cards.length === 0 && scene.lastTrick;
  const trick = finished || scene.trick;
  return el(
    "div",
    { class: classes("centre", finished && "finished") },
    trickCards(trick, place, fresh),
    finished && el("span", { class: "taken" }, `Trick to ${table.seats[trick.winner].replace("You", "you")}`),
  );
}

function marriages(table, { marriages: made }) {
  const line = ({ suit, side }, index) =>
    el(
      "span",
      { class: classes("marriage", `side-${side}`), title: table.sides[side] },
      el("span", { class: "chip", role: "img", "aria-label": `${SUITS[suit]}, by ${table.sides[side]}` }, pip(suit)),
      index ? "small" : "trumps",
    );
  return el("div", { class: "marriages" }, made.length ? made.map(line) : "No trumps yet");
}

function widow({ widow: { size, taker, cards, discards } }, table) {
  if (!size) return null;
  const taken = taker !== null;
  const shown = (taken ? discards : cards).map((text) => card(text));
  const label = !taken ? "Widow" : shown.length ? "Discards" : `Widow to ${table.seats[taker].replace("You", "you")}`;
  return el("div", { class: "widow" }, el("div", { class: "small-cards" }, shown.length || taken ? shown : backs(size)), label);
}

function lastTrick(table, scene) {
  const trick = scene.lastTrick;
  const play = ({ seat, card: text }) =>
    el("li", {}, card(text, { class: seat === trick.winner && "taking" }), table.seats[seat]);
  byId("last-trick").hidden = !trick;
  fill(byId("last-trick"), el("h2", {}, "Last trick"), trick && el("ol", {}, trick.cards.map(play)));
}

/**
 * `bottom` is the seat nearest to the reader, `cardOf(text, seat)` draws a card in a hand, `bar` goes above the hand,
 * and `fresh` says that the trick's latest card has just been played.
 */
export function drawFelt(table, scene, { bottom, cardOf = (text) => card(text), bar, fresh = false }) {
  const players = table.seats.length;
  const place = (seat) => PLACES[players][(seat - bottom + players) % players];
  const hand = (seat) => {
    const drawn = scene.hands[seat]?.map((text) => cardOf(text, seat));
    for (const node of scene.widow.exchanging && drawn ? drawn : []) {
      if (scene.widow.cards.includes(node.dataset.action)) node.append(el("i", { class: "from-widow" }, "widow"));
    }
    return drawn ?? backs(scene.handSizes[seat]);
  };
  const seated = (_, seat) =>
    el(
      "div",
      { class: `seat ${place(seat)}` },
      plate(table, scene, seat),
      seat !== bottom && el("div", { class: classes("small-cards", !scene.hands[seat] && "hidden-hand") }, hand(seat)),
      bubbles(scene, seat, bottom),
    );
  fill(
    byId("felt"),
    marriages(table, scene),
    widow(scene, table),
    table.seats.map(seated),
    centre(table, scene, place, fresh),
    el("div", { id: "bar" }, bar),
    el("div", { id: "hand", role: "group", "aria-label": `Hand: ${table.seats[bottom]}` }, hand(bottom)),
  );
  byId("felt").className = `players-${players}`;
  lastTrick(table, scene);
}

/** The latest card or words, for screen readers. */
export function announce(table, scene, played) {
  const last = played ? (scene.trick.cards.length ? scene.trick : scene.lastTrick).cards.at(-1) : scene.talk.at(-1);
  byId("spoken").textContent = last ? `${table.seats[last.seat]}: ${last.text ?? cardName(last.card)}` : "";
}
