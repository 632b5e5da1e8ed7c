// Draws a scene. It knows no rules: what is legal, and why not, comes from the server.
import { auctionGrid, contractCard } from "./auction.js";
import { SUITS, backs, card, cardName, pip } from "./cards.js";
import { byId, classes, el, fill, percent, plural } from "./dom.js";
import { shortName } from "./names.js";

const PLACES = { 3: ["south", "west", "east"], 4: ["south", "west", "north", "east"] };
const takenText = (table, trick) => `Trick to ${table.seats[trick.winner].replace("You", "you")}`;

function plate(table, scene, seat, { offered, chance }) {
  const agent = table.agents?.[seat];
  const facts = [scene.lastTrick && plural(scene.tricksWon[seat], "trick"), scene.dealer === seat && "dealer"].filter(Boolean);
  const others = [...(table.agents ?? []), ...Object.values(offered?.[table.seats.length] ?? {})];
  return el(
    "div",
    { class: classes("plate", `side-${seat % table.sides.length}`, scene.turn === seat && "to-act") },
    el("b", {}, table.seats[seat]),
    agent && table.seats[seat] !== "You" && el("span", { class: "agent", title: agent }, el("bdi", {}, shortName(agent, others))),
    facts.length > 0 && el("span", {}, facts.join(", ")),
    chance !== undefined && table.seats[seat] === "You" && el("span", { id: "chance" }, `${percent(chance)} to win`),
  );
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
  if (scene.auction?.open) return el("div", { class: "centre" }, auctionGrid(table, scene));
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
  const line = ({ suit, side, label, trumps }) =>
    el(
      "span",
      { class: classes("marriage", trumps && "trumps", `side-${side}`), title: table.sides[side] },
      el("span", { class: "chip", role: "img", "aria-label": `${SUITS[suit]}, by ${table.sides[side]}` }, pip(suit)),
      label,
    );
  return el("div", { class: "marriages" }, made.length ? made.map(line) : "No trumps yet");
}

function pile({ label, cards, backs: hidden = 0 }, kind) {
  return el("div", { class: kind }, el("div", { class: "small-cards" }, cards.map((text) => card(text)), backs(hidden)), label);
}

function lastTrick(table, scene) {
  const trick = scene.lastTrick;
  const play = ({ seat, card: text }) =>
    el("li", {}, card(text, { class: seat === trick.winner && "taking" }), table.seats[seat]);
  fill(byId("last-trick"), trick && [el("h2", {}, "Last trick"), el("ol", {}, trick.cards.map(play))]);
}

/**
 * `bottom` is the seat nearest to the reader, `cardOf(text, seat)` draws a card in a hand, `bar` goes above the hand,
 * `fresh` says that the trick's latest card has just been played, `offered` has the server's agents by table size, and
 * `chance` is the reader's chance of winning.
 */
export function drawFelt(table, scene, { bottom, cardOf = (text) => card(text), bar, fresh = false, offered, chance }) {
  const players = table.seats.length;
  const barred = scene.auction?.open && scene.auction.why;
  const place = (seat) => PLACES[players][(seat - bottom + players) % players];
  const hand = (seat) => {
    const drawn = scene.hands[seat]?.map((text) => cardOf(text, seat));
    for (const node of drawn ?? []) {
      const mark = scene.marks[node.dataset.action];
      if (!mark) continue;
      node.append(el("i", { class: "received" }, mark));
      node.setAttribute("aria-label", `${mark}: ${node.getAttribute("aria-label")}`);
    }
    return drawn ?? backs(scene.handSizes[seat]);
  };
  const seated = (_, seat) =>
    el(
      "div",
      { class: `seat ${place(seat)}` },
      plate(table, scene, seat, { offered, chance }),
      seat !== bottom && el("div", { class: classes("small-cards", !scene.hands[seat] && "hidden-hand") }, hand(seat)),
      bubble(scene.talk.filter((each) => each.seat === seat)),
    );
  fill(
    byId("felt"),
    marriages(table, scene),
    scene.widow && pile(scene.widow, "widow"),
    scene.contract && contractCard(table, scene.contract),
    table.seats.map(seated),
    centre(table, scene, place, fresh),
    barred ? el("p", { id: "barred" }, barred) : transcript(table, scene.talk),
    el("div", { id: "bar" }, bar),
    el("div", { id: "hand", role: "group", "aria-label": `Hand: ${table.seats[bottom]}` }, hand(bottom)),
  );
  byId("felt").className = `players-${players}`;
  lastTrick(table, scene);
  fill(byId("exchange"), scene.exchange.map((each) => pile(each)));
}

/** The card that has just been played, for screen readers. */
export function latestCard(table, scene) {
  const finished = !scene.trick.cards.length;
  const { seat, card: text } = (finished ? scene.lastTrick : scene.trick).cards.at(-1);
  return `${table.seats[seat]}: ${cardName(text)}.${finished ? ` ${takenText(table, scene.lastTrick)}.` : ""}`;
}
