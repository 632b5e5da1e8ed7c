// Choosing a game, a table and the agents. The server says what there is to choose.
import { report } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { shortName } from "./names.js";
import { openMatch } from "./own_match.js";
import { drawRules } from "./rules.js";

const OTHER_SEATS = { 3: ["West", "East"], 4: ["West", "Partner", "East"] };
const LONGEST_OPTION = 20;
const form = byId("setup");

/** The form, and what has been chosen in it, which the browser remembers. */
export class Lobby {
  constructor({ games, first }) {
    const offer = JSON.stringify([first, Object.values(games).map(({ agents }) => agents)]);
    const stored = JSON.parse(localStorage.getItem("lobby"));
    const fresh = { offer, game: first.game, tables: { [first.game]: String(first.players) }, agents: {}, variants: stored?.variants ?? {} };
    // A server with other agents was started to play those, and at their table.
    Object.assign(this, { games, chosen: stored?.offer === offer ? stored : fresh });
    const tab = ([name, { title }]) =>
      el("label", {}, el("input", { type: "radio", name: "game", value: name, checked: name === this.chosen.game, class: "unseen" }), title);
    fill(byId("games"), Object.entries(games).map(tab));
    this.drawGame();
    form.addEventListener("change", ({ target }) => this.change(target));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      openMatch("matches", { rules: this.rules, agents: this.agents }).catch(report);
    });
  }

  get game() {
    return this.games[this.chosen.game];
  }

  get rules() {
    const value = ([name, { options }]) => [name, options ? options[form.elements[name].selectedIndex][0] : form.elements[name].checked];
    const further = Object.fromEntries(Object.entries(this.game.rules).map(value));
    return { game: this.chosen.game, ...this.game.tables[form.elements.table.value].rules, ...further };
  }

  get agents() {
    return new FormData(form).getAll("agent").map(Number);
  }

  show() {
    drawRules({ title: this.game.title, rules: this.rules });
  }

  change(field) {
    const { chosen } = this;
    if (field.name === "game") {
      chosen.game = field.value;
      this.drawGame();
    } else if (field.name === "table") {
      chosen.tables[chosen.game] = field.value;
      this.drawAgents();
    }
    chosen.variants[chosen.game] = this.rules;
    chosen.agents[`${chosen.game} ${this.rules.players}`] = this.agents;
    localStorage.setItem("lobby", JSON.stringify(chosen));
    this.show();
  }

  drawGame() {
    const { game, chosen } = this;
    const rules = Object.entries(game.rules).map(([name, rule]) => ({ name, ...rule, now: chosen.variants[chosen.game]?.[name] ?? rule.usual }));
    const field = ({ name, label, options, now }) =>
      el(
        "label",
        {},
        label,
        options
          ? el("select", { name }, options.map(([value, text]) => el("option", { value, selected: value === now }, text)))
          : el("input", { type: "checkbox", name, checked: now }),
      );
    const table = ([value, { label }]) => el("option", { value, selected: value === (chosen.tables[chosen.game] ?? "4") }, label);
    fill(byId("tagline"), game.tagline);
    fill(byId("blurb"), game.blurb);
    fill(form.elements.table, Object.entries(game.tables).map(table));
    fill(byId("variant-fields"), rules.map(field));
    Object.assign(byId("variant-choices"), { hidden: !rules.length, open: rules.some(({ now, usual }) => now !== usual) });
    this.drawAgents();
  }

  drawAgents() {
    const { players } = this.rules;
    const names = this.game.agents[players];
    const earlier = this.chosen.agents[`${this.chosen.game} ${players}`];
    const options = (place) =>
      Object.entries(names).map(([number, name]) =>
        el("option", { value: number, title: name, selected: earlier?.[place] === Number(number) }, shortName(name, Object.values(names), LONGEST_OPTION)),
      );
    fill(byId("agent-choices"), OTHER_SEATS[players].map((seat, place) => el("label", {}, seat, el("select", { name: "agent" }, options(place)))));
  }
}
