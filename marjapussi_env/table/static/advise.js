// The advice page: which screen the address leads to, and the controls that all screens share.
import { Counsel } from "./advise_counsel.js";
import { drawHeld, drawSeats, drawTricks } from "./advise_drawing.js";
import { FollowedGame } from "./advise_game.js";
import { addressOf, gameAtAddress, readLink, remember, remembered } from "./advise_memory.js";
import { Opening, draftOf } from "./advise_opening.js";
import { drawPad } from "./advise_pad.js";
import { Taps } from "./advise_taps.js";
import { insist } from "./api.js";
import { byId, fill, notify, say, spoken } from "./dom.js";
import { accounts, drawTrack } from "./scores.js";

const setup = await insist("setup");
const counsel = new Counsel();
const taps = new Taps(drawWaiting);
const opening = new Opening(taps, (position) => taps.add((ask) => begin(ask, position)));
let screen = null; // "opening", "game", or "position" for a game that cannot be followed
let game = null; // at the opening, the one that is being corrected

const usualAdviser = () => localStorage.getItem("adviser") ?? "";

function showOnly(kind) {
  screen = kind;
  for (const part of document.querySelectorAll("[data-on]")) part.hidden = !part.dataset.on.split(" ").includes(kind);
  Object.assign(byId("beside"), { hidden: false, inert: false });
}

function drawWaiting() {
  byId("stalled").hidden = !taps.stalled || screen === "game";
  byId("entry").setAttribute("aria-busy", taps.stalled);
  if (screen !== "game") return;
  game.draw();
  counsel.drawBadges();
}

function offerAdvisers() {
  const { kept, state } = game;
  const names = setup.games[state.table.game].agents[state.table.rules.players];
  if (kept.adviser && !Object.values(names).includes(kept.adviser)) {
    notify(`${kept.adviser} is not on offer at this table, so the hints' model gives the advice`);
    kept.adviser = "";
    game.keep();
  }
  counsel.offer(names, kept.adviser);
}

function arrived() {
  const { state } = game;
  const { table, scene } = state;
  showOnly(state.entries ? "game" : "position");
  drawTrack(table, scene);
  drawSeats(table, scene);
  fill(byId("result"), scene.result && accounts(table, scene.result));
  if (screen === "game") game.draw();
  else {
    drawPad({ question: state.question });
    drawHeld(table, scene);
    fill(byId("unfollowed"), `A real game of ${table.title} cannot be followed tap by tap yet. Paste each position below.`);
    byId("paste").elements.position.value = state.position;
  }
  say(spoken(byId("seats")), spoken(byId("question")));
  offerAdvisers();
  counsel.ask(scene.result || game.correcting ? null : state);
}

async function opened(ask, kept) {
  const found = new FollowedGame(kept, taps, arrived);
  await found.open(ask);
  return found;
}

/** With `isNew`, the game gets a history entry of its own. */
async function showGame(ask, kept, isNew = false) {
  game = await opened(ask, kept);
  if (isNew) history.pushState(null, "");
  game.keep();
  arrived();
  scrollTo(0, 0);
}

/** If the history entry `corrects` a game, the form starts from that game's deal. */
async function showOpening(ask) {
  const { corrects, draft } = history.state ?? {};
  const kept = corrects && remembered(corrects);
  const corrected = kept ? await opened(ask, kept) : null;
  await opening.load(ask, draft ?? (corrected && draftOf(corrected.state)));
  game = corrected;
  showOnly("opening");
  opening.draw();
  counsel.ask(null);
  byId("correcting").hidden = !game;
  byId("resume").hidden = !remembered("own");
  byId("resume-linked").hidden = !remembered("linked");
}

/** Starts a game, or a corrected game's deal again with its moves. Back then leads to the form that corrects it. */
async function begin(ask, position) {
  if (screen !== "opening") return; // a second tap on the button
  const aside = game?.allEntries ?? [];
  const state = await ask("advise/step", { position, aside });
  game ??= new FollowedGame({ slot: "own", adviser: usualAdviser() }, taps, arrived);
  history.replaceState({ corrects: game.kept.slot }, "", location.pathname);
  history.pushState(null, "");
  game.arriveCorrected(state, aside);
  scrollTo(0, 0);
}

function route() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("beside").inert = true; // until it shows what the address says
  taps.clear();
  taps.add(async (ask) => {
    const kept = gameAtAddress();
    if (!kept) return showOpening(ask);
    try {
      await showGame(ask, kept);
    } catch (error) {
      if (!error.status) throw error;
      await showOpening(ask);
      byId("paste").elements.position.value = kept.position;
      throw error;
    }
  });
}

function go(address, state = null) {
  history.pushState(state, "", address);
  route();
}

function correctOpening() {
  game.keep(true);
  go(location.pathname, { corrects: game.kept.slot });
}

function correct({ index, move }, widow) {
  byId("tricks").close();
  taps.add(async (ask) => {
    await game.correct(ask, index);
    if (widow) await game.play(ask, move);
  });
}

const onClick = (id, work) => byId(id).addEventListener("click", work);
onClick("new-game", () => go(location.pathname));
for (const [id, slot] of [["resume", "own"], ["resume-linked", "linked"]]) onClick(id, () => go(addressOf(remembered(slot)), { game: remembered(slot) }));
onClick("undo", () => {
  if (screen === "opening") opening.undo();
  else if (!taps.takeBack()) taps.add(async (ask) => screen === "game" && ((await game.undo(ask)) || correctOpening()));
});
onClick("open-tricks", () =>
  taps.add(() => {
    drawTricks(game.state, correct);
    byId("tricks").showModal();
  }),
);
onClick("correct-opening", correctOpening);
onClick("share", () => {
  byId("as-link").value = location.href;
  byId("as-text").value = game.kept.position;
  fill(byId("copy"), "Copy the link");
  byId("link").showModal();
});
onClick("copy", ({ target }) => {
  byId("as-link").select();
  // A phone reaches the server over plain HTTP, where there is no `navigator.clipboard`.
  if (document.execCommand("copy")) fill(target, "Copied");
});
byId("paste").addEventListener("submit", (event) => {
  event.preventDefault();
  const link = readLink(event.target.elements.position.value);
  taps.add((ask) => showGame(ask, { adviser: usualAdviser(), ...link }, true));
});
byId("adviser").addEventListener("change", ({ target }) => {
  const { kept } = game;
  localStorage.setItem("adviser", (kept.adviser = target.value));
  if (remembered(kept.slot)?.position === kept.position) remember(kept);
  game.keep();
  offerAdvisers();
  counsel.ask(game.state);
});
addEventListener("popstate", route);
route();
