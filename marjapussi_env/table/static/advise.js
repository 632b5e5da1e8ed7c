// Following a real game. The address holds the position, so a reload or a restarted server loses nothing.
import { drawAdvice, drawEntry, drawSeats } from "./advise_drawing.js";
import { Opening, toggled } from "./advise_opening.js";
import { insist, post, report } from "./api.js";
import { SUITS, inline } from "./cards.js";
import { byId, el, fill, isEcho, notify, say, sleep, spoken } from "./dom.js";
import { shortName } from "./names.js";
import { accounts, drawTrack } from "./scores.js";

const DEALS_REMEMBERED = 50;
const PAUSE_MS = 300; // another seat's card is often followed at once by the next, which would have to wait
const LONGEST_OPTION = 20;
const setup = await insist("setup");
const opening = new Opening(setup.games.marjapussi.goal, (position) => inTurn(() => begin(position)));
let state = null; // the server's word on the position, or null at the opening
let picking = null; // the `cards` picked so far for the next hand, or for the widow that `move` wins
let queue = Promise.resolve();
let advising = false;

const address = (position) => `#${encodeURIComponent(position)}`;
/** Pairs of a deal's first position and the last one of the deal before, for undo. */
const joins = () => JSON.parse(localStorage.getItem("deals")) ?? [];
const earlier = () => state.before ?? new Map(joins()).get(state.position);

/** Taps are taken in order, so that none is lost to a slow connection. */
function inTurn(work) {
  queue = queue.then(() => notify(null)).then(work).catch((error) => (error.status === undefined ? reportError(error) : report(error)));
}

function showOnly(kind) {
  for (const part of document.querySelectorAll("[data-on]")) part.hidden = part.dataset.on !== kind;
  byId("share").hidden = kind !== "game";
  byId("beside").hidden = false;
}

async function showOpening() {
  state = picking = null;
  const last = localStorage.getItem("position");
  Object.assign(byId("resume"), { hidden: !last, href: address(last) });
  showOnly("opening");
  await opening.show();
}

function arrive(next) {
  state = next;
  picking = next.scene.result && !next.scene.result.winners.length ? { cards: [] } : null;
  history.replaceState(null, "", address(next.position));
  localStorage.setItem("position", next.position);
  showOnly("game");
  const { table, scene } = next;
  drawTrack(table, scene);
  drawSeats(table, scene);
  byId("result").hidden = !scene.result;
  fill(byId("result"), scene.result && accounts(table, scene.result));
  drawAdvisers();
  drawChoices();
  say(spoken(byId("seats")), byId("question").textContent);
  drawAdvice(null);
  advise();
}

async function begin(position) {
  const first = await post("advise/step", { position });
  if (!state) opening.clear();
  history.pushState(null, "", address(first.position));
  arrive(first);
  scrollTo(0, 0);
}

/** A move that wins the widow is made once all of its cards are picked. */
async function play(move, widow = []) {
  const next = await post("advise/step", { position: state.position, move, widow });
  if (next.position) return arrive(next);
  picking = { move, cards: widow, offered: next.widow };
  drawChoices();
}

async function pick(cards) {
  if (picking.move) return play(picking.move, cards);
  picking = { cards };
  drawChoices();
}

async function dealAgain() {
  if (!picking || picking.move) return; // a second tap on the button
  const next = await post("advise/step", { position: state.position, hand: picking.cards });
  localStorage.setItem("deals", JSON.stringify([...joins(), [next.position, state.position]].slice(-DEALS_REMEMBERED)));
  arrive(next);
}

async function undo() {
  if (!state) return opening.undo();
  if (picking?.cards.length) return pick(picking.cards.slice(0, -1));
  const position = picking?.move ? state.position : earlier();
  if (position) arrive(await post("advise/step", { position }));
}

function drawChoices() {
  const { table, scene, position } = state;
  const { deck, handSize } = table;
  const mine = scene.hands[table.seat];
  const tapToPick = (text) => inTurn(() => picking && pick(toggled(picking.cards, text)));
  const tap = (move, event) => isEcho(event) || inTurn(() => picking || play(move));
  sessionStorage.setItem("picking", JSON.stringify({ position, ...picking }));
  byId("undo").disabled = !(picking?.move || picking?.cards.length || earlier());
  byId("counsel").hidden = Boolean(picking || scene.result);
  byId("pad").hidden = !picking && Boolean(scene.result);
  if (picking?.move) {
    const { cards, offered } = picking;
    const question = `Tap in the widow: ${cards.length} of ${scene.widow.size}.`;
    drawEntry({ question, deck, mine, open: [...cards, ...offered], picked: cards, tap: tapToPick });
  } else if (picking) {
    const { cards } = picking;
    const full = cards.length === handSize;
    const start = el("button", { class: "primary", click: () => inTurn(dealAgain) }, `Start deal ${scene.deal + 1}`);
    const question = `Your next hand: ${cards.length} of ${handSize}.`;
    drawEntry({ question, deck, open: full ? cards : deck, picked: cards, tap: tapToPick, calls: full ? [start] : [] });
  } else {
    // There may be one for each suit, so those are kept short.
    const call = ({ action, label }) =>
      el("button", { "data-action": action, title: label, click: (event) => tap(action, event) }, action.at(-1) in SUITS ? inline(action) : label);
    const calls = state.calls.map(call);
    drawEntry({ question: state.question ?? "The match is over.", deck, mine, open: state.cards, tap, calls });
  }
}

function drawAdvisers() {
  const names = setup.games[state.table.game].agents[state.table.rules.players];
  const option = ([number, name]) =>
    el("option", { value: number, selected: name === localStorage.getItem("adviser") }, shortName(name, Object.values(names), LONGEST_OPTION));
  fill(byId("adviser"), el("option", { value: "" }, "The hints' model"), Object.entries(names).map(option));
}

/** One request at a time, and then one more if the game has moved on. */
async function advise() {
  if (advising) return;
  advising = true;
  for (let told = null; state && !state.scene.result && told !== state; ) {
    const asked = (told = state);
    if (asked.scene.turn !== asked.table.seat) await sleep(PAUSE_MS);
    if (asked !== state) continue;
    const agent = byId("adviser").value ? Number(byId("adviser").value) : null;
    try {
      const advice = await post("advise/advice", { position: asked.position, agent });
      if (asked === state) drawAdvice(advice);
    } catch (error) {
      if (asked !== state) continue;
      fill(byId("summary"), "No advice came. ", el("button", { class: "link", click: adviseAgain }, "Try again"));
      report(error);
    }
  }
  advising = false;
}

function adviseAgain() {
  state = { ...state };
  notify(null);
  drawAdvice(null);
  advise();
}

async function route() {
  // Unlike decodeURIComponent, this leaves a damaged escape for the server to name.
  const position = new URLSearchParams(`p=${location.hash.slice(1)}`).get("p");
  const draft = JSON.parse(sessionStorage.getItem("picking"));
  byId("link").close();
  if (!position) return showOpening();
  try {
    arrive(await post("advise/step", { position }));
  } catch (error) {
    await showOpening();
    byId("paste").elements.position.value = position;
    throw error;
  }
  if (draft?.position !== state.position || !draft.cards) return;
  picking = draft;
  drawChoices();
}

byId("undo").addEventListener("click", () => inTurn(undo));
byId("paste").addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(() => begin(event.target.elements.position.value));
});
byId("adviser").addEventListener("change", ({ target }) => {
  localStorage.setItem("adviser", setup.games[state.table.game].agents[state.table.rules.players][target.value] ?? "");
  adviseAgain();
});
byId("share").addEventListener("click", () => {
  byId("as-link").value = location.href;
  byId("as-text").value = state.position;
  fill(byId("copy"), "Copy the link");
  byId("link").showModal();
});
byId("copy").addEventListener("click", ({ target }) => {
  byId("as-link").select();
  // A phone reaches the server over plain HTTP, where there is no `navigator.clipboard`.
  if (document.execCommand("copy")) fill(target, "Copied");
});
addEventListener("hashchange", () => inTurn(route));
inTurn(route);
