// How a deal of Marjapussi began: the table, the score, the hand, and who leads. The history entry keeps the draft.
import { drawPad, toggled } from "./advise_pad.js";
import { byId, el, fill } from "./dom.js";

const form = byId("opening");
const valueName = (field) => (field.type === "checkbox" ? "checked" : "value");

function chosenRules() {
  const { players, deck, counting, must_trump, ace_spade_lead } = form.elements;
  return {
    players: Number(players.value),
    deck: Number(deck.value),
    counting: counting.value,
    must_trump: must_trump.checked,
    ace_spade_lead: ace_spade_lead.checked,
  };
}

/** The draft of a deal that the server has described. */
export function draftOf({ table, opening: { deal, scores, carry, leader, byAce, hand } }) {
  const points = Object.fromEntries(scores.map((score, side) => [`score${side}`, score]));
  return { fields: { ...table.rules, ...points, carry, club_ace_rule: byAce }, hand, deal, leader };
}

export class Opening {
  /** `begin` is given the position. */
  constructor(taps, begin) {
    Object.assign(this, { taps, begin });
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("input", ({ target }) => {
      this.draft.fields[target.name] = target[valueName(target)];
      if (target.name in chosenRules()) taps.add((ask) => this.loadTable(ask).then(() => form.hidden || this.draw()));
      else this.draw();
    });
  }

  /** Without a draft, the table is the latest one, and the hand and the score are empty. */
  async load(ask, draft) {
    this.draft = draft ?? { fields: JSON.parse(sessionStorage.getItem("table")) ?? {}, hand: [], deal: 1 };
    form.reset();
    this.restore();
    byId("variant-choices").open ||= Number(this.draft.fields.carry) > 0;
    await this.loadTable(ask);
  }

  restore() {
    const { fields } = this.draft;
    for (const field of form.elements) if (field.name in fields) field[valueName(field)] = fields[field.name];
  }

  async loadTable(ask) {
    const table = (this.table = await ask("advise/table", chosenRules()));
    sessionStorage.setItem("table", JSON.stringify(table.rules));
    this.draft.hand = this.draft.hand.filter((text) => table.deck.includes(text)).slice(0, table.handSize);
    const points = () => Array.from({ length: table.goal }, (_, score) => el("option", {}, String(score)));
    fill(byId("scores"), table.sides.map((name, side) => el("label", { class: `side-${side}` }, name, el("select", { name: `score${side}` }, points()))));
    this.restore();
  }

  hold(hand) {
    this.draft.hand = hand;
    this.draw();
  }

  undo() {
    this.hold(this.draft.hand.slice(0, -1));
  }

  draw() {
    const { table, draft } = this;
    const { hand, deal } = draft;
    history.replaceState({ ...history.state, draft }, "");
    const scores = table.sides.map((_, side) => Number(form.elements[`score${side}`].value));
    byId("by-ace").hidden = deal > 1 || scores.some(Boolean);
    const byAce = !byId("by-ace").hidden && form.elements.club_ace_rule.checked;
    // Its holder leads. With three, it may lie in the widow.
    const mayLead = (seat) => !byAce || (hand.includes("AC") ? seat === 0 : seat > 0 || table.seats.length === 3);
    const full = hand.length === table.handSize;
    const lead = (label, forehand) => {
      const told = { ...table.rules, deal, scores, carry: form.elements.carry.value.trim() || 0, forehand, club_ace_rule: byAce, hand };
      const tap = () => this.begin(Object.entries(told).map((field) => field.join(" ")).join("; "));
      return { label, tap, primary: full && (draft.leader ?? forehand) === forehand, disabled: !full || !mayLead(forehand) };
    };
    drawPad({
      question: full ? "Who leads? West is on your left." : `Tap in your hand: ${hand.length} of ${table.handSize}.`,
      deck: table.deck,
      open: full ? hand : table.deck,
      picked: hand,
      tap: (text) => this.hold(toggled(hand, text)),
      calls: table.seats.map(lead),
    });
    fill(byId("undo"), "Undo").disabled = !hand.length;
  }
}
