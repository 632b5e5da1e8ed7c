// The start of a real game: the table, the score, the hand, and who leads. A half-filled form outlasts a reload.
import { drawEntry } from "./advise_drawing.js";
import { post, report } from "./api.js";
import { byId, el, fill } from "./dom.js";

const form = byId("opening");
const valueName = (field) => (field.type === "checkbox" ? "checked" : "value");

function chosenRules(form) {
  const { players, deck, counting, must_trump, ace_spade_lead } = form.elements;
  return {
    players: Number(players.value),
    deck: Number(deck.value),
    counting: counting.value,
    must_trump: must_trump.checked,
    ace_spade_lead: ace_spade_lead.checked,
  };
}

/** A card in or out of those picked. */
export const toggled = (picked, text) => (picked.includes(text) ? picked.filter((each) => each !== text) : [...picked, text]);

export class Opening {
  /** `begin` is given the position. */
  constructor(goal, begin) {
    const { fields = {}, hand = [] } = JSON.parse(sessionStorage.getItem("opening")) ?? {};
    Object.assign(this, { goal, begin, fields, hand });
    this.restore();
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("change", ({ target }) => {
      this.fields[target.name] = target[valueName(target)];
      if (target.name in this.table.rules) this.show().catch(report);
      else this.draw();
    });
  }

  restore() {
    for (const field of form.elements) if (field.name in this.fields) field[valueName(field)] = this.fields[field.name];
  }

  async show() {
    const rules = chosenRules(form);
    const table = await post("advise/table", rules);
    if (form.hidden || JSON.stringify(rules) !== JSON.stringify(chosenRules(form))) return;
    this.table = table;
    this.hand = this.hand.filter((text) => table.deck.includes(text)).slice(0, table.handSize);
    const points = () => Array.from({ length: this.goal }, (_, score) => el("option", {}, String(score)));
    fill(byId("scores"), table.sides.map((name, side) => el("label", { class: `side-${side}` }, name, el("select", { name: `score${side}` }, points()))));
    this.restore();
    this.draw();
  }

  undo() {
    this.hand.pop();
    this.draw();
  }

  draw() {
    const { table, hand, fields } = this;
    sessionStorage.setItem("opening", JSON.stringify({ fields, hand }));
    const scores = table.sides.map((_, side) => Number(form.elements[`score${side}`].value));
    byId("by-ace").hidden = scores.some(Boolean);
    const byAce = !byId("by-ace").hidden && form.elements.club_ace_rule.checked;
    // Its holder leads. With three, it may lie in the widow.
    const mayLead = (seat) => !byAce || (hand.includes("AC") ? seat === 0 : seat > 0 || table.seats.length === 3);
    const full = hand.length === table.handSize;
    const lead = (name, seat) => {
      const carry = form.elements.carry.value || 0;
      const told = { ...table.rules, scores, carry, forehand: seat, club_ace_rule: byAce, hand };
      const click = () => this.begin(Object.entries(told).map((field) => field.join(" ")).join("; "));
      return el("button", { class: full && "primary", disabled: !full || !mayLead(seat), click }, name);
    };
    drawEntry({
      question: full ? "Who leads? West is on your left." : `Tap in your hand: ${hand.length} of ${table.handSize}.`,
      deck: table.deck,
      open: full ? hand : table.deck,
      picked: hand,
      tap: (text) => {
        this.hand = toggled(hand, text);
        this.draw();
      },
      calls: table.seats.map(lead),
    });
    byId("undo").disabled = !hand.length;
  }

  /** The next game has the same table, but a hand and a score of its own. */
  clear() {
    const fields = Object.fromEntries(Object.entries(this.fields).filter(([name]) => name in this.table.rules));
    Object.assign(this, { fields, hand: [] });
    form.reset();
    this.restore();
    sessionStorage.setItem("opening", JSON.stringify({ fields }));
  }
}
