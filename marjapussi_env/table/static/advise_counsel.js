// The advice on a position: who gives it, asking for it, and showing it.
import { SUIT_ORDER } from "./advise_pad.js";
import { post } from "./api.js";
import { SUITS, cardName, inline, isCard } from "./cards.js";
import { byId, classes, el, fill, percent, plural, sleep, svg } from "./dom.js";
import { shortName } from "./names.js";

const PAUSE_MS = 300; // another seat's card is often followed at once by the next, which would have to wait
const PATIENCE_MS = 60_000;
const LONGEST_OPTION = 20;
const whole = (share) => Math.round(100 * share);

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

/** Puts each move's chance on its card or call, and takes every other off. */
function drawBadges(moves) {
  for (const node of document.querySelectorAll(":is(#pad, #calls, #own-hand) > [data-action]")) {
    const { action } = node.dataset;
    const move = moves.find((each) => each.action === action);
    const best = Boolean(move) && move === moves[0];
    node.querySelector(".badge")?.remove();
    node.classList.toggle("best", best);
    if (move) node.append(el("span", { class: classes("badge", best && "best") }, percent(move.chance)));
    if (isCard(action)) node.setAttribute("aria-label", cardName(action) + (move ? `, ${percent(move.chance)}` : ""));
  }
}

function drawAdvice(advice) {
  const [best, ...others] = advice.moves;
  const close = others.some((move) => !move.clearlyBehind);
  const together = advice.laidWith.length > 0 && [", with", ...advice.laidWith.flatMap((text) => [" ", inline(text)])];
  fill(
    byId("summary"),
    others.length > 0 && ["Best: ", inline(best.action), together || (close && ", narrowly"), ". "],
    "Chance to win: ",
    others.length ? el("b", {}, percent(advice.chance)) : figures(advice),
  );
  const ranked = (move) => el("li", { class: move.clearlyBehind && "behind" }, inline(move.action), interval(move), el("span", {}, figures(move)));
  fill(byId("ranking"), others.length > 0 && advice.moves.map(ranked));
  fill(byId("unranked"), advice.unranked > 0 && `Not tried: ${plural(advice.unranked, "other bid")}.`);
  const tables = [...SUIT_ORDER].map((suit) => holdings(advice.holders, suit));
  fill(byId("holders"), tables.some(Boolean) && el("h2", {}, "Who probably holds what, in percent"), tables);
}

export class Counsel {
  #state = null;
  #question = null;
  #advice = null;
  #asking = false;

  /** `names` has the agents on offer by number, and `adviser` is one of them, or empty. */
  offer(names, adviser) {
    const all = Object.values(names);
    const option = (name) => el("option", { value: name, selected: name === adviser }, shortName(name, all, LONGEST_OPTION));
    fill(byId("adviser"), el("option", { value: "" }, "The hints' model"), all.map(option));
    this.agent = all.includes(adviser) ? Number(Object.keys(names)[all.indexOf(adviser)]) : null;
  }

  /** Asks about the position of a state. With null, there is nothing to advise on. */
  ask(state) {
    this.#state = state;
    this.#question = state && { position: state.position, agent: this.agent, offTurn: state.scene.turn !== state.table.seat };
    this.#advice = null;
    byId("counsel").hidden = !state;
    byId("counsel").setAttribute("aria-busy", true); // the old advice is hidden, and keeps its height
    fill(byId("summary"), "Thinking…");
    this.drawBadges();
    this.#fetch();
  }

  drawBadges() {
    drawBadges(this.#advice?.moves.length > 1 ? this.#advice.moves : []);
  }

  /** One request at a time, and then one more if the game has moved on. */
  async #fetch() {
    if (this.#asking) return;
    this.#asking = true;
    for (let asked = null; this.#question && asked !== this.#question; ) {
      const { offTurn, ...request } = (asked = this.#question);
      if (offTurn) await sleep(PAUSE_MS);
      if (asked !== this.#question) continue;
      const answer = await post("advise/advice", request, AbortSignal.timeout(PATIENCE_MS)).catch((error) => error);
      if (asked === this.#question) this.#show(answer);
    }
    this.#asking = false;
  }

  #show(answer) {
    if (answer instanceof Error) {
      const again = el("button", { class: "link", click: () => this.ask(this.#state) }, "Try again");
      fill(byId("summary"), `No advice came: ${answer.message}${answer.message.endsWith("?") ? "" : "."} `, again);
      return;
    }
    this.#advice = answer;
    byId("counsel").setAttribute("aria-busy", false);
    drawAdvice(answer);
    this.drawBadges();
  }
}
