import { fetched, insist, post, report } from "./api.js";
import { card, cardName, inline } from "./cards.js";
import { byId, classes, el, fill, isEcho, isShortcut, notify, percent, say, sentence, sleep, spoken } from "./dom.js";
import { drawFelt, latestMove } from "./felt.js";
import { takeOpening } from "./lobby.js";
import { openRecord } from "./review.js";
import { drawRules } from "./rules.js";
import { drawTrack, showScore } from "./scores.js";

const MOVE_MS = 600;
const WORDS_MS = 1300;
const TRICK_MS = 1500;
const LEAST_READING_MS = 1000;

const cardsPlayed = (scene) => scene.trick.cards.length + scene.handSizes.length * scene.tricksWon.reduce((a, b) => a + b);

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
    Object.assign(this, { setup, key, signal, path: `matches/${encodeURIComponent(key)}`, choices: null });
  }

  async begin(reveal) {
    const { signal } = this;
    const state = takeOpening(this.key) ?? (await this.present());
    sessionStorage.setItem("matches", this.key);
    // The latest that the reader has come to, while the server may be some moves ahead.
    this.result = state.scenes.slice(1).some((scene) => scene.result) ? null : state.lastResult;
    const on = (id, work) => byId(id).addEventListener("click", () => work().catch(report), { signal });
    on("hints", () => this.toggleHints());
    on("last-score", () => showScore(this.state, this.result, "Close"));
    on("download", () => this.download());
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
    this.choices = this.hint = null;
    for (const [index, scene] of state.scenes.entries()) {
      this.signal.throwIfAborted();
      const before = this.scene?.deal === scene.deal && this.scene;
      const played = Boolean(before) && cardsPlayed(scene) > cardsPlayed(before);
      const spoke = Boolean(before) && scene.talk.length > before.talk.length;
      const last = index === state.scenes.length - 1;
      this.scene = scene;
      this.result = scene.result ?? this.result;
      this.choices = last ? state.choices : null;
      this.draw(played);
      say(!before && `Deal ${scene.deal}.`, (played || spoke) && latestMove(state, scene, played), this.choices?.task);
      if (!last || scene.result) await this.pause(spoke ? WORDS_MS : played && !scene.trick.cards.length ? TRICK_MS : MOVE_MS);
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

  async choose(action) {
    if (action in this.choices.refused) {
      return say(spoken(fill(byId("why"), "Not ", inline(action), ` now: ${this.choices.refused[action]}.`)));
    }
    notify(null);
    this.choices = this.hint = null;
    this.draw();
    const state = await post(`${this.path}/moves`, { action, after: this.state.after }).catch((error) => {
      this.signal.throwIfAborted();
      report(error);
      return this.present(); // if only the answer was lost, the move has been made
    });
    await this.show(state);
  }

  chooser(action) {
    return (event) => this.choices && !isEcho(event) && this.choose(action).catch(report);
  }

  badge(action) {
    const share = this.hint?.probabilities[action];
    const best = share === Math.max(...Object.values(this.hint?.probabilities ?? {}));
    return share !== undefined && el("span", { class: classes("badge", best && "best") }, percent(share));
  }

  handCard(text) {
    if (!this.choices) return card(text);
    const why = this.choices.refused[text];
    const share = this.hint?.probabilities[text];
    const label = why ? `${cardName(text)}. ${sentence(why)}` : cardName(text) + (share === undefined ? "" : `, ${percent(share)}`);
    const attributes = { class: why ? "refused" : "legal", "aria-disabled": why && "true", title: why && sentence(why) };
    return card(text, { ...attributes, "aria-label": label, click: this.chooser(text) }, this.badge(text));
  }

  bar() {
    const { choices, scene, state } = this;
    if (scene.result?.winners.length) {
      return [el("p", {}, scene.result.verdicts), el("a", { class: "button primary", href: "#new" }, "New match")];
    }
    if (!choices) return el("p", { class: "waiting" }, scene.turn !== null && scene.turn !== state.seat ? `${state.seats[scene.turn]} is to act.` : "");
    const call = ({ action, label }) =>
      el("button", { class: "primary call", "data-action": action, click: this.chooser(action) }, label, this.badge(action));
    return [el("p", { id: "why" }, choices.task), choices.calls.map(call)];
  }

  draw(fresh = false) {
    if (this.signal.aborted) return;
    const { state, scene, hint } = this;
    const focused = document.activeElement.closest("#felt button")?.dataset.action;
    drawTrack(this.setup, state, scene);
    drawFelt(state, scene, { bottom: state.seat, cardOf: (text) => this.handCard(text), bar: this.bar(), fresh, offered: this.setup.agents });
    for (const id of ["last-score", "download", "review-match"]) byId(id).disabled = !this.result;
    byId("hints").setAttribute("aria-pressed", this.hinting);
    fill(byId("advice"), hint && [`${hint.model} puts your chance of winning the match at `, el("b", {}, percent(hint.winChance)), "."]);
    // Focus never moves to a card by itself, where a second Enter would play it.
    if (focused) (this.buttons().find((each) => each.dataset.action === focused) ?? byId("felt")).focus({ preventScroll: true });
  }

  buttons() {
    return [...document.querySelectorAll("#hand button"), ...document.querySelectorAll("#bar button")];
  }

  get hinting() {
    return localStorage.getItem("hints") === "on";
  }

  async toggleHints() {
    localStorage.setItem("hints", this.hinting ? "off" : "on");
    this.hint = null;
    this.draw();
    await this.advise();
  }

  async advise() {
    if (!this.choices || !this.hinting) return;
    const hint = await insist(`${this.path}/hint`, this.signal);
    if (this.choices && this.hinting && hint.after === this.state.after) {
      this.hint = hint;
      this.draw();
    }
  }

  press(event) {
    if (event.repeat && ["Enter", " "].includes(event.key)) return event.preventDefault();
    if (!isShortcut(event)) return;
    if (event.key.toLowerCase() === "h") return this.toggleHints().catch(report);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const buttons = this.buttons();
    const at = buttons.indexOf(document.activeElement);
    const legal = buttons.filter((each) => !each.ariaDisabled);
    (at < 0 ? legal.at(Math.min(step, 0)) : buttons.at((at + step) % buttons.length))?.focus();
  }

  async record() {
    return (await fetched(`${this.path}/record`)).blob();
  }

  async review() {
    try {
      await openRecord(await this.record(), this.setup);
    } catch (error) {
      this.reviewing = null;
      throw error;
    }
  }

  async download() {
    const address = URL.createObjectURL(await this.record());
    el("a", { href: address, download: "marjapussi.jsonl" }).click();
    URL.revokeObjectURL(address);
  }
}
