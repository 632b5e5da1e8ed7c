import { Refusal, fetched, get, post } from "./api.js";
import { card, cardName, inline } from "./cards.js";
import { byId, classes, el, fill, isShortcut, notify, percent, sentence } from "./dom.js";
import { announce, drawFelt } from "./felt.js";
import { openRecord } from "./review.js";
import { drawTrack, showScore } from "./scores.js";

const MOVE_MS = 600;
const WORDS_MS = 1300;
const TRICK_MS = 1500;
const LEAST_READING_MS = 1000;

const cardsPlayed = (scene) => scene.trick.cards.length + scene.handSizes.length * scene.tricksWon.reduce((a, b) => a + b);

/** One match, until `signal` says that the reader has left. */
export class Play {
  constructor(setup, key, signal) {
    Object.assign(this, { setup, signal, path: `matches/${encodeURIComponent(key)}`, choices: null });
    const on = (id, work) => byId(id).addEventListener("click", () => this.attempt(work), { signal });
    on("hints", () => this.toggleHints());
    on("last-score", () => showScore(this.state, this.state.lastResult, "Close"));
    on("download", () => this.download());
    on("review-match", async () => openRecord(await this.record(), setup));
    document.addEventListener("keydown", (event) => this.press(event), { signal });
  }

  async attempt(work) {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notify(error.message);
    }
  }

  async begin(opening) {
    await this.show(opening ?? (await get(this.path)));
  }

  /** Plays the scenes one after another, and then offers the choices. */
  async show(state) {
    this.state = state;
    this.choices = this.hint = null;
    for (const [index, scene] of state.scenes.entries()) {
      if (this.signal.aborted) return;
      const before = this.scene;
      const played = Boolean(before) && cardsPlayed(scene) > cardsPlayed(before);
      const spoke = Boolean(before) && scene.talk.length > before.talk.length;
      const last = index === state.scenes.length - 1;
      this.scene = scene;
      this.choices = last ? state.choices : null;
      this.draw(played);
      if (played || spoke) announce(state, scene, played);
      if (!last || scene.result) await this.pause(spoke ? WORDS_MS : played && !scene.trick.cards.length ? TRICK_MS : MOVE_MS);
      if (scene.result && !this.signal.aborted) await showScore(state, scene.result, last ? "Close" : "Next deal");
    }
    await this.advise();
  }

  pause(usual) {
    const paced = Math.max(usual * byId("pace").value, usual > MOVE_MS ? LEAST_READING_MS : 0);
    return new Promise((resolve) => setTimeout(resolve, paced));
  }

  async choose(action, event) {
    // After a discard the cards shift at once, so a double click's second half would land on another card.
    if (!this.choices || event.detail > 1) return;
    if (action in this.choices.refused) {
      return fill(byId("why"), "Not ", inline(action), ` now: ${this.choices.refused[action]}.`);
    }
    notify(null);
    this.choices = this.hint = null;
    this.draw();
    try {
      await this.show(await post(`${this.path}/moves`, { action, after: this.state.after }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      notify(error.message);
      await this.show(await get(this.path).catch(() => ({ ...this.state, scenes: [this.scene] })));
    }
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
    return card(text, { ...attributes, "aria-label": label, click: (event) => this.choose(text, event) }, this.badge(text));
  }

  bar() {
    const { choices, scene, state } = this;
    if (scene.result?.winners.length) {
      return [el("p", {}, scene.result.verdicts), el("a", { class: "button primary", href: "#new" }, "New match")];
    }
    if (!choices) return el("p", { class: "waiting" }, scene.turn ? `${state.seats[scene.turn]} is to act.` : "");
    const call = ({ action, label }) =>
      el("button", { class: "primary call", "data-action": action, click: (event) => this.choose(action, event) }, label, this.badge(action));
    return [el("p", { id: "why", role: "status" }, choices.task), choices.calls.map(call)];
  }

  draw(fresh = false) {
    if (this.signal.aborted) return;
    const { state, scene, hint } = this;
    const focused = document.activeElement.closest("#felt [data-action]")?.dataset.action;
    const elsewhere = document.activeElement.closest("select, dialog");
    drawTrack(this.setup, state, scene);
    drawFelt(state, scene, { bottom: 0, cardOf: (text) => this.handCard(text), bar: this.bar(), fresh });
    for (const id of ["last-score", "download", "review-match"]) byId(id).disabled = !state.lastResult;
    byId("hints").setAttribute("aria-pressed", this.hinting);
    fill(byId("advice"), hint && [`${hint.model} puts your chance of winning the match at `, el("b", {}, percent(hint.winChance)), "."]);
    const buttons = this.buttons();
    const first = buttons.find((each) => each.dataset.action === focused) ?? buttons.find((each) => !each.ariaDisabled);
    if (!elsewhere) first?.focus({ preventScroll: true });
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
    const hint = await get(`${this.path}/hint`);
    if (this.choices && this.hinting && hint.after === this.state.after) {
      this.hint = hint;
      this.draw();
    }
  }

  press(event) {
    if (event.repeat && ["Enter", " "].includes(event.key)) return event.preventDefault();
    if (!isShortcut(event)) return;
    if (event.key.toLowerCase() === "h") return this.attempt(() => this.toggleHints());
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const buttons = this.buttons();
    if (step && buttons.length) buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length).focus();
  }

  async record() {
    return (await fetched(`${this.path}/record`)).blob();
  }

  async download() {
    const address = URL.createObjectURL(await this.record());
    el("a", { href: address, download: "marjapussi.jsonl" }).click();
    URL.revokeObjectURL(address);
  }
}
