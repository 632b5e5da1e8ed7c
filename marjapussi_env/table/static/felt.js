// Draws a scene. It knows no rules: what is legal, and why not, comes from the server.
import { SUITS, backs, card, cardName, pip } from "./cards.js";
import { byId, classes, el, fill, plural } from "./dom.js";
import { shortName } from "./names.js";

const PLACES = { 3: ["south", "west", "east"], 4: ["south", "west", "north", "east"] };
const takenText = (table, trick) => `Trick to ${table.seats[trick.winner].replace("You", "you")}`;

function plate(table, scene, seat, offered) {
  const agent = table.agents?.[seat];
  const others = [...(table.agents ?? []), ...Object.values(offered?.[table.seats.length] ?? {})];
  return el(
    "div",
    { class: classes("plate", `side-${seat % table.sides.length}`, scene.turn === seat && "to-act") },
    el("b", {}, table.seats[seat]),
    agent && table.seats[seat] !== "You" && el("span", { class: "agent", title: agent }, el("bdi", {}, shortName(agent, others))),
    el("span", {}, plural(scene.tricksWon[seat], "trick"), scene.dealer === seat && ", dealer"),
  );
}

function talk({ talk: said, widow: { exchanging, taker } }, bottom) {
  return exchanging && taker !== bottom ? [{ seat: taker, text: "I take the widow, and discard." }] : said;
}

function bubble(said) {
  return said.length > 0 && el("div", { class: "bubble" }, said.map(({ text }) => el("p", {}, text)));
}

/** A small screen has no room for bubbles, so there the talk has a place of its own. */
function transcript(table, said) {
  const line = ({ seat, text }) => el("span", {}, el("b", {}, `${table.seats[seat]}: `), `${text} `);
  return el("div", { id: "talk" }, said.length > 0 && el("p", {}, said.map(line)));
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
    finished && el("span", { class: "taken" }, takenText(table, trick)),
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
 * `fresh` says that the trick's latest card has just been played, and `offered` has the server's agents by table size.
 */
export function drawFelt(table, scene, { bottom, cardOf = (text) => card(text), bar, fresh = false, offered }) {
  const said = talk(scene, bottom);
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
      plate(table, scene, seat, offered),
      seat !== bottom && el("div", { class: classes("small-cards", !scene.hands[seat] && "hidden-hand") }, hand(seat)),
      bubble(said.filter((each) => each.seat === seat)),
    );
  fill(
    byId("felt"),
    marriages(table, scene),
    widow(scene, table),
    table.seats.map(seated),
    centre(table, scene, place, fresh),
    transcript(table, said),
    el("div", { id: "bar" }, bar),
    el("div", { id: "hand", role: "group", "aria-label": `Hand: ${table.seats[bottom]}` }, hand(bottom)),
  );
  byId("felt").className = `players-${players}`;
  lastTrick(table, scene);
}

/** The latest card or words, for screen readers. */
export function latestMove(table, scene, played) {
  const finished = played && !scene.trick.cards.length;
  const { seat, text, card: name } = played ? (finished ? scene.lastTrick : scene.trick).cards.at(-1) : scene.talk.at(-1);
  return `${table.seats[seat]}: ${text ?? `${cardName(name)}.`}${finished ? ` ${takenText(table, scene.lastTrick)}.` : ""}`;
}
