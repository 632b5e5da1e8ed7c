// The deal on the advice page: the trick in play, the list of tricks, and a hand that is only shown.
import { contractCard } from "./auction.js";
import { SUITS, card, cardName, inline, isCard } from "./cards.js";
import { byId, classes, el, fill } from "./dom.js";

/** The seats from the reader on to the left. */
const clockwise = (table) => table.seats.map((_, place) => (table.seat + place) % table.seats.length);

const sideOf = (table, seat) => `side-${seat % table.sides.length}`;

export function drawSeats(table, scene) {
  const finished = !scene.trick.cards.length && scene.lastTrick;
  const trick = finished || scene.trick;
  const place = (seat) => {
    const played = trick.cards.find((each) => each.seat === seat)?.card;
    return el(
      "li",
      { class: classes(sideOf(table, seat), seat === scene.turn && "to-act") },
      table.seats[seat],
      played ? card(played, { class: seat === trick.winner && "taking" }) : el("span", { class: "card none" }),
    );
  };
  const trumps = scene.marriages.find((each) => each.trumps);
  const beforePlay = scene.auction?.open || (scene.laying && !scene.lastTrick);
  const said = scene.talk.at(-1);
  const latest = said ? `${table.seats[said.seat]}: “${said.text}”` : finished && `Trick to ${table.seats[trick.winner].replace("You", "you")}.`;
  fill(
    byId("seats"),
    !beforePlay && el("ol", { class: finished && "finished" }, clockwise(table).map(place)),
    scene.contract && contractCard(table, scene.contract),
    el("p", {}, el("b", { id: "trumps" }, trumps ? `Trumps: ${SUITS[trumps.suit]}.` : "No trumps."), " ", latest),
  );
}

/** Each move is a button, which gives `correct` its entry, and whether it is the widow that is wrong. */
export function drawTricks({ table, opening, entries, takers }, correct) {
  const seats = clockwise(table);
  const button = (entry, attributes, content, widow = false) => el("button", { ...attributes, click: () => correct(entry, widow) }, content);
  const wide = (...content) => el("tr", { class: "between" }, el("td", { colspan: seats.length + 1 }, content));
  const rows = (trick) => {
    const own = entries.filter((each) => each.trick === trick);
    const plays = own.filter(({ kind }) => kind === "play");
    const cell = (seat, place) => {
      const entry = plays.find((each) => each.place === place);
      const attributes = entry && {
        "data-action": entry.move,
        "aria-label": `Trick ${trick}, ${table.seats[seat]}: ${cardName(entry.move)}`,
        class: classes(entry === plays[0] && "led", takers[trick - 1] === place && "took"),
      };
      return el("td", {}, entry && button(entry, attributes, inline(entry.move)));
    };
    const said = (entry) => {
      const who = table.seats[seats[entry.place]];
      return button(entry, { "data-action": entry.move }, [isCard(entry.move) ? "Discard " : `${who}: `, inline(entry.move)]);
    };
    const before = own.filter(({ kind }) => kind !== "play");
    const widow = plays.find((each) => each.widow.length);
    return [
      before.length > 0 && wide(before.map(said)),
      plays.length > 0 && el("tr", {}, el("th", { scope: "row" }, String(trick)), seats.map(cell)),
      widow && wide(button(widow, { id: "correct-widow" }, ["Widow ", widow.widow.map(inline)].flat(), true)),
    ];
  };
  const heading = (seat) => el("th", { scope: "col", class: sideOf(table, seat) }, table.seats[seat]);
  const tricks = [...new Set(entries.map(({ trick }) => trick))];
  fill(byId("dealt"), "Dealt: ", opening.hand.flatMap((text) => [inline(text), " "]));
  fill(byId("trick-list"), el("thead", {}, el("tr", {}, el("td"), seats.map(heading))), el("tbody", {}, tricks.flatMap(rows)));
  byId("trick-list").hidden = !entries.length;
}

/** The reader's hand, and the cards that lie open or have changed hands. */
export function drawHeld(table, scene) {
  const pile = ({ label, cards }) => cards.length > 0 && el("p", {}, `${label}: `, cards.flatMap((text) => [inline(text), " "]));
  fill(byId("own-hand"), scene.hands[table.seat].map((text) => card(text)));
  fill(byId("piles"), [scene.widow, ...scene.exchange].filter(Boolean).map(pile));
}
