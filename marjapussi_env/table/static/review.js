import { Refusal, get, keep, post } from "./api.js";
import { card, inline, isCard } from "./cards.js";
import { byId, classes, el, fill, isShortcut, notify, percent } from "./dom.js";
import { drawFelt } from "./felt.js";
import { graph } from "./graph.js";
import { accounts, drawTrack } from "./scores.js";

let opened = null; // the file stays here, so that another of its matches can be chosen

export async function openRecord(file, { maxUpload }, match = 1) {
  if (file.size > maxUpload) {
    throw new Refusal(`a record may have at most ${maxUpload.toLocaleString("en")} bytes; keep fewer of its lines`, 413);
  }
  const { key } = await post(`reviews?match=${match}`, file);
  await keep("reviews", key);
  opened = { file, key };
  location.hash = `review/${key}`;
}

const costText = ({ cost, ci_high }) => [cost, ci_high - cost].map((chance) => `${(100 * chance).toFixed(1)}%`).join(" ± ");

/** A step is a position: before a move, or at a deal's end. */
export class Review {
  constructor(setup, key, signal) {
    Object.assign(this, { setup, key, signal, path: `reviews/${encodeURIComponent(key)}`, at: 0, seat: null });
    this.decisions = new Map(); // by step
    this.scenes = new Map(); // by deal and seat
  }

  async begin() {
    const { signal } = this;
    const table = (this.table = await get(this.path));
    this.steps = table.chances.flatMap((each, deal) => each.map((chances, move) => ({ deal, move, chances })));
    this.starts = this.steps.flatMap(({ move }, step) => (move ? [] : [step]));
    const on = (id, type, work) => byId(id).addEventListener(type, work, { signal });
    on("previous", "click", () => this.go(this.at - 1));
    on("next", "click", () => this.go(this.at + 1));
    on("previous-deal", "click", () => this.goDeal(-1));
    on("next-deal", "click", () => this.goDeal(1));
    on("viewer", "change", ({ target }) => {
      this.seat = target.value === "" ? null : Number(target.value);
      this.go(this.at);
    });
    on("match-number", "change", ({ target }) => openRecord(opened.file, this.setup, target.value).catch((error) => notify(error.message)));
    document.addEventListener("keydown", (event) => this.press(event), { signal });

    fill(byId("viewer"), el("option", { value: "" }, "Open cards"), table.seats.map((name, seat) => el("option", { value: seat }, name)));
    byId("match-choice").hidden = table.matches === 1 || opened?.key !== this.key;
    Object.assign(byId("match-number"), { max: table.matches, value: table.match });
    await this.go(0);
    this.analyse();
  }

  async analyse() {
    const deals = this.starts.length;
    try {
      for (const [deal, start] of this.starts.entries()) {
        byId("progress").textContent = `Expert is looking at deal ${deal + 1} of ${deals}…`;
        for (const each of await get(`${this.path}/analysis?deal=${deal + 1}`, this.signal)) {
          this.decisions.set(start + each.move - 1, each);
        }
        await this.go(this.at);
      }
      byId("progress").textContent = `Expert has looked at every decision, with ${this.table.model}. Costly moves:`;
    } catch (error) {
      if (!this.signal.aborted) byId("progress").textContent = `The analysis has stopped: ${error.message}.`;
    }
  }

  /** From one seat, the others' decisions stay out: expert's choice would show their cards. */
  decision(step) {
    const found = this.decisions.get(step);
    return this.seat === null || found?.seat === this.seat ? found : undefined;
  }

  costly() {
    return [...this.decisions.keys()].filter((step) => this.decision(step)?.costly);
  }

  goDeal(direction) {
    const { deal, move } = this.steps[this.at];
    this.go(this.starts[Math.max(deal + (direction < 0 && move ? 0 : direction), 0)] ?? this.steps.length);
  }

  async go(step) {
    const at = (this.at = Math.min(Math.max(step, 0), this.steps.length - 1));
    const { seat } = this;
    const { deal, move } = this.steps[at];
    const query = `deal=${deal + 1}${seat === null ? "" : `&seat=${seat}`}`;
    if (!this.scenes.has(query)) this.scenes.set(query, get(`${this.path}/scenes?${query}`));
    try {
      const scenes = await this.scenes.get(query);
      if (at === this.at && seat === this.seat && !this.signal.aborted) this.draw(scenes[move]);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.scenes.delete(query);
      notify(error.message);
    }
  }

  comment(scene, decision) {
    if (scene.result) return accounts(this.table, scene.result);
    const verb = scene.widow.exchanging ? "discards" : isCard(scene.next) ? "plays" : "says";
    const made = [`${this.table.seats[scene.turn]} ${verb} `, scene.next ? inline(scene.next) : "a card", ". "];
    if (!decision) return el("p", {}, made);
    const opinion =
      decision.played === decision.preferred
        ? "So would expert."
        : ["Expert prefers ", inline(decision.preferred), `, which adds ${costText(decision)} to the chance of winning.`];
    return el("p", { class: classes(decision.costly && "costly") }, decision.costly && el("b", {}, "Costly: "), made, opinion);
  }

  draw(scene) {
    const { table, at } = this;
    const decision = this.decision(at);
    const cardOf = (text) => {
      const preferred = text === decision?.preferred && text !== scene.next;
      return card(text, { class: classes(text === scene.next && "chosen", preferred && "preferred") });
    };
    drawTrack(this.setup, table, scene);
    drawFelt(table, scene, { bottom: this.seat ?? 0, cardOf, bar: this.comment(scene, decision) });
    byId("place").textContent = `Deal ${scene.deal}, ${scene.result ? "score" : `move ${this.steps[at].move + 1}`}`;
    byId("spoken").textContent = byId("bar").textContent;
    this.drawChances();
  }

  drawChances() {
    const { table, seat, at, starts } = this;
    const mean = (views) => views[0].map((_, side) => views.reduce((sum, view) => sum + view[side], 0) / views.length);
    const chances = this.steps.map((step) => (seat === null ? mean(step.chances) : step.chances[seat]));
    const marks = this.costly().map((step) => {
      const each = this.decisions.get(step);
      return { step, each, side: each.seat % table.sides.length, title: `Deal ${each.deal}, ${table.seats[each.seat]}` };
    });
    const go = (step) => this.go(step);
    fill(byId("graph"), graph({ points: chances, starts, marks, at, go }));
    fill(
      byId("graph-caption"),
      el("b", {}, `Winning chances, ${seat === null ? "averaged over the seats' views" : `as ${table.seats[seat].toLowerCase()} sees them`}`),
      table.sides.map((name, side) => el("span", { class: `key side-${side}` }, `${name}: ${percent(chances[at][side])}`)),
    );
    const item = ({ step, each, title }) =>
      el(
        "li",
        {},
        el("button", { class: "link", "data-step": step, "aria-current": step === at && "step", click: () => go(step) }, title),
        inline(each.played),
        costText(each),
      );
    const focused = document.activeElement.dataset.step;
    fill(byId("costly"), marks.length ? marks.map(item) : el("li", {}, "None found."));
    if (focused) byId("costly").querySelector(`[data-step="${focused}"]`)?.focus();
  }

  press(event) {
    if (!isShortcut(event)) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && event.shiftKey) this.goDeal(step);
    else if (step) this.go(this.at + step);
    else if (event.key.toLowerCase() === "c") this.go(this.costly().find((each) => each > this.at) ?? this.costly()[0] ?? this.at);
  }
}
