import { Refusal, insist, keep, post, report } from "./api.js";
import { card } from "./cards.js";
import { Chooser } from "./chooser.js";
import { byId, classes, el, fill, isEcho, isShortcut, notify, percent, plural, say, sentence, spoken } from "./dom.js";
import { drawFelt } from "./felt.js";
import { graph } from "./graph.js";
import { openMatch } from "./own_match.js";
import { drawRules } from "./rules.js";
import { accounts, drawTrack } from "./scores.js";
import { briefly, comment, costText, placeText, seatInText } from "./verdicts.js";

let latest = null; // the file that was chosen last, and what the server said of it

export async function openRecord(file, { maxUpload }) {
  if (file.size > maxUpload) {
    throw new Refusal(`a record may have at most ${maxUpload.toLocaleString("en")} bytes; keep fewer of its lines`, 413);
  }
  const opened = (latest = {});
  // Read first: a fetch that fails on the file looks just like one that fails on the server.
  const contents = await file.arrayBuffer().catch(() => {
    throw new Refusal("the file could not be read; it may have been changed or moved, so choose it again", 400);
  });
  Object.assign(opened, await post("reviews", new Blob([contents])));
  await keep("reviews", opened.key);
  if (opened === latest) location.hash = `review/${opened.key}`;
}

/** It is shown too, since a page that is not on this machine has no clipboard. */
async function copyPosition(text) {
  fill(byId("position-text"), text);
  fill(byId("position-title"), "Copy this position");
  byId("position").showModal();
  getSelection().selectAllChildren(byId("position-text"));
  await navigator.clipboard?.writeText(text).then(() => fill(byId("position-title"), "This position is copied"), () => {});
}

const clamp = (value, most) => Math.min(Math.max(value, 0), most);

/** One of a file's matches. A step is a position: before a move, or at a deal's end. */
export class Review {
  constructor(setup, key, signal) {
    Object.assign(this, { setup, key, signal, path: `reviews/${encodeURIComponent(key)}`, seat: null });
  }

  async begin(reveal, address) {
    const { signal } = this;
    const number = (name) => (/^\d+$/.test(address.get(name)) ? Number(address.get(name)) : null);
    const table = await insist(`${this.path}?${address.has("match") ? new URLSearchParams({ match: address.get("match") }) : ""}`, signal).catch((error) => {
      if (error.status !== 400) throw error;
      report(error);
      return insist(this.path, signal);
    });
    const [skipped] = latest?.key === this.key ? latest.skipped : [];
    const before = skipped && sentence(`${plural(latest.skipped.splice(0).length, "unreadable line")} came before this match; ${skipped}`);
    const broken = table.broken && sentence(`the file breaks off after match ${table.matches}, at ${table.broken}`);
    fill(byId("file-broken"), broken);
    if (before || broken) notify([before, broken].filter(Boolean).join(" "));
    const choose = (chosen) => {
      history.pushState(null, "", `#review/${this.key}?match=${chosen.match}`);
      this.open(chosen, chosen.firstDeal, 1);
    };
    this.chooser = new Chooser(this.path, choose, signal);
    this.listen();
    this.seat = number("seat");
    await this.open(table, number("deal") ?? 1, number("move") ?? 1);
    if (!signal.aborted) reveal();
  }

  listen() {
    const { signal } = this;
    const on = (id, type, work) => byId(id).addEventListener(type, work, { signal });
    on("previous", "click", () => this.go(this.at - 1));
    on("next", "click", () => this.go(this.at + 1));
    on("previous-deal", "click", () => this.goDeal(-1));
    on("next-deal", "click", () => this.goDeal(1));
    on("next-costly", "click", () => this.goCostly());
    on("copy-position", "click", () => copyPosition(this.shown.position));
    on("play-on", "click", (event) => isEcho(event) || openMatch(this.shown.path, this.shown.branch).catch(report));
    on("viewer", "change", ({ target }) => {
      this.seat = target.value === "" ? null : Number(target.value);
      this.go(this.at);
    });
    document.addEventListener("keydown", (event) => this.press(event), { signal });
    document.addEventListener("keyup", () => this.held && this.writeAddress(), { signal });
    signal.addEventListener("abort", () => this.leave.abort());
  }

  /** `deal` and `move` are numbers as the reader sees them. The nearest that exist are shown. */
  async open(table, deal, move) {
    this.leave?.abort();
    this.leave = new AbortController();
    this.table = table;
    this.steps = table.chances.flatMap((each, index) => each.map((chances, move) => ({ deal: table.firstDeal + index, move, chances })));
    this.starts = this.steps.flatMap(({ move }, step) => (move ? [] : [step]));
    this.decisions = new Map(); // by step
    this.scenes = new Map(); // by deal and seat
    this.analysed = 0; // deals
    this.stopped = null; // why the analysis is not going on
    if (!table.seats[this.seat]) this.seat = null;
    this.chooser.settle(table);
    fill(byId("viewer"), el("option", { value: "" }, "Open cards"), table.seats.map((name, seat) => el("option", { value: seat }, name)));
    byId("viewer").value = this.seat ?? "";
    drawRules(table);
    const within = clamp(deal - table.firstDeal, this.starts.length - 1);
    const shown = this.go(this.starts[within] + clamp(move - 1, table.chances[within].length - 1));
    this.analyse();
    await shown;
  }

  async analyse() {
    const { signal } = this.leave;
    try {
      while (this.analysed < this.starts.length) {
        const found = await insist(`${this.path}/analysis?match=${this.table.match}&deal=${this.table.firstDeal + this.analysed}`, signal);
        for (const each of found) this.decisions.set(this.starts[this.analysed] + each.move - 1, each);
        this.analysed += 1;
        this.show();
      }
    } catch (error) {
      if (!(error instanceof Refusal)) return report(error);
      this.stopped = error;
      this.show();
    }
  }

  /** From one seat, the others' decisions stay out: expert's choice would show their cards. */
  decision(step) {
    const found = this.decisions.get(step);
    return this.seat === null || found?.seat === this.seat ? found : undefined;
  }

  /** Their steps, the costliest first. */
  costly() {
    const cost = (step) => this.decisions.get(step).cost;
    return [...this.decisions.keys()].filter((step) => this.decision(step)?.costly).sort((a, b) => cost(b) - cost(a));
  }

  goCostly() {
    const steps = this.costly();
    if (steps.length) this.visit(steps[(steps.indexOf(this.at) + 1) % steps.length]);
  }

  goDeal(direction) {
    const { deal, move } = this.steps[this.at];
    this.go(this.starts[Math.max(deal - this.table.firstDeal + (direction < 0 && move ? 0 : direction), 0)] ?? this.steps.length);
  }

  /** On a phone the list and the graph lie below the table, which must then be brought into sight. */
  async visit(step) {
    await this.go(step);
    byId("felt").scrollIntoView({ block: "nearest" });
  }

  go(step) {
    this.at = clamp(step, this.steps.length - 1);
    if (!this.held) this.writeAddress();
    return this.show();
  }

  writeAddress() {
    const { deal, move } = this.steps[this.at];
    const seat = this.seat === null ? "" : `&seat=${this.seat}`;
    history.replaceState(null, "", `#review/${this.key}?match=${this.table.match}&deal=${deal}&move=${move + 1}${seat}`);
    this.held = false;
  }

  async show() {
    const { at, seat, scenes } = this;
    const { signal } = this.leave;
    const { deal, move } = this.steps[at];
    const query = `match=${this.table.match}&deal=${deal}${seat === null ? "" : `&seat=${seat}`}`;
    this.drawAnalysis();
    if (!scenes.has(query)) scenes.set(query, insist(`${this.path}/scenes?${query}`, signal));
    try {
      const scene = (await scenes.get(query))[move];
      if (at === this.at && seat === this.seat && !signal.aborted) this.draw(scene);
    } catch (error) {
      scenes.delete(query);
      report(error);
    }
  }

  draw(scene) {
    const { table, at } = this;
    const decision = this.decision(at);
    const cardOf = (text) => {
      const preferred = text === decision?.preferred && text !== scene.next && decision.ci_low > 0;
      return card(text, { class: classes(text === scene.next && "chosen", preferred && "preferred") });
    };
    const bar = scene.result ? accounts(table, scene.result) : comment(table, scene, decision);
    const place = `Deal ${scene.deal}, ${scene.result ? "score" : `move ${this.steps[at].move + 1}`}`;
    drawTrack(table, scene);
    drawFelt(table, scene, { bottom: this.seat ?? table.person ?? 0, cardOf, bar, offered: this.setup.games[table.game].agents });
    byId("place").textContent = place;
    const branch = { deal: scene.deal, move: this.steps[at].move + 1, seat: this.seat ?? table.person ?? scene.turn };
    this.shown = { position: scene.position, path: `${this.path}/matches?match=${table.match}`, branch };
    byId("advise").href = `advise#${encodeURIComponent(scene.view)}`;
    byId("play-on").disabled = Boolean(scene.result);
    const role = scene.result || branch.seat === table.person ? "" : ` as ${seatInText(table, branch.seat)}`;
    byId("play-on").title = scene.result ? "" : `Play on from this move${role}`;
    say(`${place}.`, spoken(byId("bar")));
  }

  progress(found) {
    const deals = this.starts.length;
    const [reached, last] = [this.analysed, deals - 1].map((index) => this.table.firstDeal + index);
    const again = () => {
      this.stopped = null;
      this.drawAnalysis();
      this.analyse();
    };
    if (this.stopped) {
      const retry = this.stopped.status >= 500 && el("button", { class: "link", click: again }, "Try again");
      return [`The analysis has stopped at deal ${reached}: ${this.stopped.message}. `, retry];
    }
    if (this.analysed < deals) return `Expert is looking at deal ${reached} of ${last}…`;
    return `Expert has looked at every decision. ${found ? `${plural(found, "costly move")}, the costliest first:` : ""}`;
  }

  drawAnalysis() {
    const { table, seat, at, starts } = this;
    const mean = (views) => views[0].map((_, side) => views.reduce((sum, view) => sum + view[side], 0) / views.length);
    const chances = this.steps.map((step) => (seat === null ? mean(step.chances) : step.chances[seat]));
    const marks = this.costly().map((step) => {
      const each = this.decisions.get(step);
      return { step, each, side: each.seat % table.sides.length, title: placeText(table, each) };
    });
    const go = (step) => this.visit(step);
    fill(byId("graph"), graph({ points: chances, starts, firstDeal: table.firstDeal, marks, at, go }));
    const viewer = seat !== null && `as ${seatInText(table, seat)} ${seat === table.person ? "see" : "sees"} them`;
    fill(
      byId("graph-caption"),
      el("b", {}, `Winning chances, ${viewer || "averaged over the seats' views"}`),
      table.sides.map((name, side) => el("span", { class: `key side-${side}` }, `${name}: ${percent(chances[at][side])}`)),
    );
    const item = ({ step, each, title }) =>
      el(
        "li",
        {},
        el(
          "button",
          { "data-step": step, "aria-current": step === at && "step", click: () => go(step) },
          el("span", {}, title),
          el("span", { class: "played" }, briefly(each.played)),
          el("span", {}, costText(each)),
        ),
      );
    const focused = document.activeElement.dataset.step;
    const finished = this.analysed === starts.length;
    fill(byId("progress"), this.progress(marks.length));
    fill(byId("costly"), marks.map(item), finished && !marks.length && el("li", {}, "No costly move was found."));
    byId("next-costly").disabled = !marks.length;
    byId("costly").querySelector(`[data-step="${focused}"]`)?.focus({ preventScroll: true });
  }

  press(event) {
    if (!isShortcut(event)) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step && event.key.toLowerCase() !== "c") return;
    event.preventDefault();
    this.held = event.repeat; // browsers limit how fast the address may change, so it waits for the key to rise
    if (!step) this.goCostly();
    else if (event.shiftKey) this.goDeal(step);
    else this.go(this.at + step);
  }
}
