// The parts of the advice page. What can be tapped comes from the server.
import { SUITS, card, cardName, inline, isCard } from "./cards.js";
import { byId, classes, el, fill, percent, svg } from "./dom.js";

const SUIT_ORDER = "CDSH"; // so that black and red take turns
const LONG_QUESTION = 44;
const whole = (share) => Math.round(100 * share);

/** `open` cards can be tapped, `picked` ones have been, and `mine` are in the hand. */
export function drawEntry({ question, deck, open = [], picked = null, mine = [], tap, calls = [] }) {
  const focused = document.activeElement;
  const key = (text) =>
    card(text, {
      click: (event) => tap(text, event),
      disabled: !open.includes(text),
      class: mine.includes(text) && "mine",
      "aria-pressed": picked && String(picked.includes(text)),
    });
  const ranks = [...new Set(deck.map((text) => text.slice(0, -1)))].reverse();
  fill(byId("question"), question).className = classes(question.length > LONG_QUESTION && "long");
  fill(byId("pad"), ranks.map((rank) => [...SUIT_ORDER].map((suit) => key(rank + suit))));
  fill(byId("calls"), calls);
  // The keyboard stays on a card that is being picked, and otherwise never lands on a move.
  if (!focused.isConnected) {
    const same = picked && byId("pad").querySelector(`[data-action="${focused.dataset.action}"]:enabled`);
    (same || byId("question")).focus({ preventScroll: true });
  }
}

export function drawSeats(table, scene) {
  const finished = !scene.trick.cards.length && scene.lastTrick;
  const trick = finished || scene.trick;
  const place = (_, index) => {
    const seat = (table.seat + index) % table.seats.length;
    const played = trick.cards.find((each) => each.seat === seat)?.card;
    return el(
      "li",
      { class: classes(`side-${seat % table.sides.length}`, seat === scene.turn && "to-act") },
      table.seats[seat],
      played ? card(played, { class: seat === trick.winner && "taking" }) : el("span", { class: "card none" }),
    );
  };
  const [trumps] = scene.marriages;
  const said = finished && scene.talk.at(-1);
  const taken = finished && ` Trick to ${table.seats[trick.winner].replace("You", "you")}.`;
  fill(
    byId("seats"),
    el("ol", { class: finished && "finished" }, table.seats.map(place)),
    el("p", {}, said ? `${table.seats[said.seat]}: “${said.text}”` : [trumps ? `Trumps: ${SUITS[trumps.suit]}.` : "No trumps.", taken]),
  );
}

function interval({ chance, low, high }) {
  const x = (share) => `${100 * share}%`;
  return svg(
    "svg",
    { "aria-hidden": "true" },
    svg("rect", { x: x(low), width: x(high - low), height: "100%" }),
    svg("line", { x1: x(chance), x2: x(chance), y2: "100%" }),
  );
}

const figures = ({ chance, low, high }) => [el("b", {}, percent(chance)), el("small", {}, ` ${whole(low)} to ${whole(high)}`)];

function holdings(holders, suit) {
  const cards = Object.keys(Object.values(holders)[0]).filter((text) => text.endsWith(suit)).reverse();
  const cell = (share) => el("td", { class: `odds-${share && 1 + [0.4, 0.6, 0.85].filter((step) => share >= step).length}` }, share ? whole(share) : "·");
  const row = ([name, shares]) => el("tr", {}, el("th", { scope: "row" }, name), cards.map((text) => cell(shares[text])));
  return (
    cards.length > 0 &&
    el(
      "table",
      { "aria-label": SUITS[suit] },
      el("thead", {}, el("tr", {}, el("td"), cards.map((text) => el("th", { scope: "col" }, inline(text))))),
      el("tbody", {}, Object.entries(holders).map(row)),
    )
  );
}

/** With null, it waits for the advice, and keeps its height. */
export function drawAdvice(advice) {
  byId("counsel").setAttribute("aria-busy", !advice);
  if (!advice) return fill(byId("summary"), "Thinking…");
  const [best, ...others] = advice.moves;
  const close = others.some((move) => !move.clearlyBehind);
  fill(
    byId("summary"),
    others.length > 0 && ["Best: ", inline(best.action), close ? ", narrowly. " : ". "],
    "Chance to win: ",
    others.length ? el("b", {}, percent(advice.chance)) : figures(advice),
  );
  const ranked = (move) => el("li", { class: move.clearlyBehind && "behind" }, inline(move.action), interval(move), el("span", {}, figures(move)));
  fill(byId("ranking"), others.length > 0 && advice.moves.map(ranked));
  const tables = [...SUIT_ORDER].map((suit) => holdings(advice.holders, suit));
  fill(byId("holders"), tables.some(Boolean) && el("h2", {}, "Who probably holds what, in percent"), tables);
  for (const move of others.length ? advice.moves : []) {
    const button = byId("entry").querySelector(`[data-action="${move.action}"]`);
    button?.querySelector(".badge")?.remove();
    button?.append(el("span", { class: classes("badge", move === best && "best") }, percent(move.chance)));
    button?.classList.toggle("best", move === best);
    if (isCard(move.action)) button?.setAttribute("aria-label", `${cardName(move.action)}, ${percent(move.chance)}`);
  }
}
