// The person's turn: the cards and buttons that can be pressed, with their hints. The server has said what is legal.
import { card, cardName, inline, withSuits } from "./cards.js";
import { byId, classes, el, fill, isEcho, percent, say, sentence, spoken } from "./dom.js";

export class Turn {
  /** `move` is given the text of the move that is chosen, and `redraw` draws the table again. */
  constructor(choices, move, redraw) {
    Object.assign(this, { choices, move, redraw, hint: null, picked: [], jump: null });
  }

  explain(...text) {
    say(spoken(fill(byId("why"), ...text)));
  }

  tap(text, event) {
    const { refused, pick } = this.choices;
    // A quick tap on the next card is a pick of its own, though the browser may count it as a double click.
    if (isEcho(event) && !(pick && this.tapped && this.tapped !== text)) return;
    this.tapped = text;
    if (text in refused) return this.explain("Not ", inline(text), ` now: ${refused[text]}.`);
    if (!pick) return this.move(text);
    if (this.picked.includes(text)) this.picked = this.picked.filter((each) => each !== text);
    else if (pick === 1) this.picked = [text];
    else if (this.picked.length < pick) this.picked.push(text);
    else return this.explain(`You have picked ${pick}. Put one back first.`);
    this.redraw();
  }

  /** The hint for an action as text, and whether it is the model's first choice. */
  advice(action) {
    const { cards = [], probabilities = {} } = this.hint ?? {};
    if (cards.length) return cards.includes(action) && { text: "hint", best: true };
    const share = probabilities[action];
    return share !== undefined && { text: percent(share), best: share === Math.max(...Object.values(probabilities)) };
  }

  badge(action) {
    const advice = this.advice(action);
    return advice && el("span", { class: classes("badge", advice.best && "best") }, advice.text);
  }

  label(name, action) {
    return [name, this.advice(action)?.text].filter(Boolean).join(", ");
  }

  /** While only words are due, the hand is left as it is, to be read. */
  card(text) {
    const { cards, refused, pick } = this.choices;
    if (!cards.length) return card(text);
    const why = refused[text];
    const attributes = {
      class: why ? "refused" : classes("legal", pick && "pickable"),
      title: why && sentence(why),
      "aria-label": why ? `${cardName(text)}. ${sentence(why)}` : this.label(cardName(text), text),
      "aria-disabled": why && "true",
      "aria-pressed": pick > 0 && !why && String(this.picked.includes(text)),
      click: (event) => this.tap(text, event),
    };
    return card(text, attributes, this.badge(text));
  }

  button({ action, label, short }, attributes = {}) {
    const click = (event) => isEcho(event) || this.move(action);
    const usual = { class: "primary call", "data-action": action, title: label, "aria-label": this.label(label, action), click };
    return el("button", { ...usual, ...attributes }, withSuits(short), this.badge(action));
  }

  confirmation() {
    const { picked, choices } = this;
    const ready = picked.length === choices.pick;
    const click = (event) => ready && !isEcho(event) && this.move(picked.join(" "));
    const attributes = { id: "confirm", class: ready && "primary", "data-key": "confirm", "aria-disabled": !ready && "true", click };
    return el("button", attributes, ready ? "Confirm" : `${picked.length} of ${choices.pick}`);
  }

  /** The place in `more` of the call that the list is on: the reader's choice, or else the hint's, or else the first. */
  get jumpPlace() {
    const shares = this.choices.more.map(({ action }) => this.hint?.probabilities[action] ?? 0);
    return this.jump ?? shares.indexOf(Math.max(...shares));
  }

  stepJump(step) {
    this.jump = Math.min(Math.max(this.jumpPlace + step, 0), this.choices.more.length - 1);
    this.redraw();
    byId("jump-call").focus({ preventScroll: true });
  }

  /** A list of the further calls, and a button that makes the one that the list is on. */
  jumps() {
    const { more } = this.choices;
    const call = () => this.button({ ...more[this.jumpPlace], short: more[this.jumpPlace].label }, { id: "jump-call", "data-key": "jump-call" });
    const change = ({ target }) => {
      this.jump = target.selectedIndex;
      byId("jump-call").replaceWith(call());
    };
    const options = more.map(({ short }, place) => el("option", { selected: place === this.jumpPlace }, short));
    const list = el("select", { id: "jump", "aria-label": "A higher number", "data-key": "jump", "data-shortcuts": "", change }, options);
    return el("div", { class: "calls" }, "or", list, call());
  }

  bar() {
    const { task, calls, more, pick } = this.choices;
    return [
      el("p", { id: "why" }, task),
      pick > 0 && this.confirmation(),
      calls.length > 0 && el("div", { class: "calls" }, calls.map((call) => this.button(call))),
      more.length > 0 && this.jumps(),
    ];
  }
}
