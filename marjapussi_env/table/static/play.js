import { insist, post, report } from "./api.js";
import { card } from "./cards.js";
import { byId, el, fill, isShortcut, notify, percent, say, sleep } from "./dom.js";
import { drawFelt, latestCard } from "./felt.js";
import { adopt, download, matchPath, recordOf, takeOpening } from "./own_match.js";
import { openRecord } from "./review.js";
import { drawRules } from "./rules.js";
import { drawTrack, scoreSheet, showScore } from "./scores.js";
import { Turn } from "./turn.js";

const MOVE_MS = 600;
const WORDS_MS = 1300;
const TRICK_MS = 1500;
const LEAST_READING_MS = 1000;

const cardsPlayed = (scene) => scene.trick.cards.length + scene.handSizes.length * scene.tricksWon.reduce((a, b) => a + b);

/** What has been said since the scene before. */
const news = (scene, before) => scene.talk.filter(({ seat, text }) => !before.talk.some((old) => old.seat === seat && old.text === text));

/** What a control is known by when the table is drawn again. */
const keyOf = (control) => control?.dataset.key ?? control?.dataset.action;

const covered = () => document.hidden || Boolean(document.querySelector("dialog[open]"));

async function uncovered() {
  while (covered()) {
    const done = new AbortController();
    await new Promise((resolve) => {
      for (const type of ["close", "visibilitychange"]) document.addEventListener(type, resolve, { capture: true, signal: done.signal });
    });
    done.abort();
  }
}

/** One match, until `signal` says that the reader has left. */
export class Play {
  constructor(setup, key, signal) {
    Object.assign(this, { setup, key, signal, path: matchPath(key), turn: null });
  }

  async begin(reveal) {
    const { signal } = this;
    const state = takeOpening(this.key) ?? (await this.present());
    await adopt(this.key);
    signal.throwIfAborted();
    // The latest that the reader has come to, while the server may be some moves ahead.
    this.result = state.scenes.slice(1).some((scene) => scene.result) ? null : state.lastResult;
    const on = (id, work) => byId(id).addEventListener("click", () => work().catch(report), { signal });
    on("hints", () => this.toggleHints());
    on("last-score", () => showScore(this.state, this.result, "Close"));
    on("download", () => download(this.key, this.state));
    on("review-match", () => (this.reviewing ??= this.review())); // once, however many clicks there are
    document.addEventListener("keydown", (event) => this.press(event), { signal });
    drawRules(state);
    reveal();
    this.show(state).catch(report);
  }

  /** The match as it stands, after a deal's end that this tab has not yet shown. */
  async present() {
    const state = await insist(this.path, this.signal);
    const missed = state.justFinished && !this.hasSeen(state.justFinished.result);
    return missed ? { ...state, scenes: [state.justFinished, ...state.scenes] } : state;
  }

  hasSeen(result) {
    return sessionStorage.getItem("scored") === `${this.key} ${result.deal}`;
  }

  /** Plays the scenes one after another, and then offers the choices. */
  async show(state) {
    this.state = state;
    this.turn = null;
    for (const [index, scene] of state.scenes.entries()) {
      this.signal.throwIfAborted();
      const before = this.scene?.deal === scene.deal && this.scene;
      const played = Boolean(before) && cardsPlayed(scene) > cardsPlayed(before);
      const said = before ? news(scene, before) : [];
      const last = index === state.scenes.length - 1;
      this.scene = scene;
      this.result = scene.result ?? this.result;
      if (last && state.choices) this.turn = new Turn(state.choices, (action) => this.move(action).catch(report), () => this.draw());
      this.draw(played);
      const words = said.map(({ seat, text }) => `${state.seats[seat]}: ${text}`);
      say(!before && `Deal ${scene.deal}.`, !before && scene.auction?.why, played && latestCard(state, scene), ...words, this.turn?.choices.task);
      const trickWon = played && !scene.trick.cards.length;
      if (!last || scene.result) await this.pause(trickWon ? TRICK_MS : said.length && !scene.auction?.open ? WORDS_MS : MOVE_MS);
      if (scene.result && !this.hasSeen(scene.result)) {
        await showScore(state, scene.result, last ? "Close" : "Next deal");
        this.signal.throwIfAborted();
        sessionStorage.setItem("scored", `${this.key} ${scene.result.deal}`);
      }
    }
    await this.advise();
  }

  /** Play waits while a dialog or another tab hides the table. */
  async pause(usual) {
    do {
      await uncovered();
      await sleep(Math.max(usual * byId("pace").value, usual > MOVE_MS ? LEAST_READING_MS : 0));
    } while (covered());
    this.signal.throwIfAborted();
  }

  async move(action) {
    if (!this.turn) return;
    notify(null);
    this.turn = null;
    this.draw();
    const state = await post(`${this.path}/moves`, { action, after: this.state.after }).catch((error) => {
      this.signal.throwIfAborted();
      report(error);
      return this.present(); // if only the answer was lost, the move has been made
    });
    await this.show(state);
  }

  bar() {
    const { turn, scene, state } = this;
    if (scene.result?.winners.length) {
      return [el("p", {}, scene.result.verdicts[0]), el("a", { class: "button primary", href: "#new" }, "New match")];
    }
    if (turn) return turn.bar();
    if (scene.turn === state.seat) return el("p", { class: "waiting late" }, "Waiting for the server…");
    return el("p", { class: "waiting" }, scene.turn !== null && `${state.seats[scene.turn]} is to act.`);
  }

  draw(fresh = false) {
    if (this.signal.aborted) return;
    const { state, scene, turn, result } = this;
    const hint = turn?.hint;
    const focused = keyOf(this.controls().find((each) => each === document.activeElement));
    const cardOf = (text) => turn?.card(text) ?? card(text);
    const offered = this.setup.games[state.game].agents;
    drawTrack(state, scene);
    drawFelt(state, scene, { bottom: state.seat, cardOf, bar: this.bar(), fresh, offered, chance: hint?.winChance });
    fill(byId("sheet"), result && scoreSheet(state, result));
    for (const id of ["last-score", "download", "review-match"]) byId(id).disabled = !result;
    byId("hints").setAttribute("aria-pressed", this.hinting);
    fill(byId("advice"), hint && [`${hint.model} puts your chance of winning the match at `, el("b", {}, percent(hint.winChance)), "."]);
    byId("jump-keys").hidden = !scene.auction;
    // Focus never moves to a card by itself, where a second Enter would play it.
    if (focused) (this.controls().find((each) => keyOf(each) === focused) ?? byId("felt")).focus({ preventScroll: true });
  }

  controls() {
    return [...document.querySelectorAll("#hand button"), ...document.querySelectorAll("#bar :is(button, select)")];
  }

  get hinting() {
    return localStorage.getItem("hints") === "on";
  }

  async toggleHints() {
    localStorage.setItem("hints", this.hinting ? "off" : "on");
    if (this.turn) this.turn.hint = null;
    this.draw();
    await this.advise();
  }

  async advise() {
    const { turn } = this;
    if (!turn || !this.hinting) return;
    const hint = await insist(`${this.path}/hint`, this.signal);
    if (turn === this.turn && this.hinting && hint.after === this.state.after) {
      turn.hint = hint;
      this.draw();
    }
  }

  press(event) {
    if (event.repeat && ["Enter", " "].includes(event.key)) return event.preventDefault();
    if (!isShortcut(event)) return;
    if (event.key.toLowerCase() === "h") return this.toggleHints().catch(report);
    const jump = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (jump && this.turn?.choices.more.length && !event.target.matches("select")) {
      event.preventDefault();
      return this.turn.stepJump(jump);
    }
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const controls = this.controls();
    const at = controls.indexOf(document.activeElement);
    const legal = controls.filter((each) => !each.hasAttribute("aria-disabled"));
    (at < 0 ? legal.at(Math.min(step, 0)) : controls.at((at + step) % controls.length))?.focus();
  }

  async review() {
    try {
      await openRecord(await recordOf(this.key), this.setup);
    } catch (error) {
      this.reviewing = null;
      throw error;
    }
  }
}
