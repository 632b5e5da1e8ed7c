// The Rules dialog. A passage marked `data-if="name=value"` shows only in the variants that it is true of.
import { card } from "./cards.js";
import { byId, el, fill, sentence } from "./dom.js";

const RANKS = ["A", "10", "K", "Q", "J", "9", "8", "7", "6"];

export function chosenRules(form) {
  const { players, deck, counting, must_trump, ace_spade_lead } = form.elements;
  return {
    players: Number(players.value),
    deck: Number(deck.value),
    counting: counting.value,
    must_trump: must_trump.checked,
    ace_spade_lead: ace_spade_lead.checked,
  };
}

export function variantName(rules) {
  const unusual = [
    rules.deck !== 36 && `${rules.deck} cards`,
    { points: "card points", simple: "simple points" }[rules.counting],
    !rules.must_trump && "no duty to trump",
    rules.ace_spade_lead && "an ace or a spade opens",
  ].filter(Boolean);
  return unusual.length ? sentence(unusual.join(", ")).slice(0, -1) : "Standard rules";
}

/** The lobby's choice has only `rules`, and only a review has a `model`. */
export function drawRules({ rules, seats = [], agents, model }) {
  for (const passage of byId("rules").querySelectorAll("[data-if]")) {
    const [name, value] = passage.dataset.if.split("=");
    passage.hidden = String(rules[name]) !== value;
  }
  fill(byId("ranks"), RANKS.slice(0, rules.deck / 4).map((rank) => card(`${rank}S`)));
  fill(
    byId("rules-variant"),
    el("b", {}, `${rules.players === 4 ? "Four" : "Three"} players. ${variantName(rules)}.`),
    agents && seats.map((seat, index) => seat !== "You" && el("span", {}, `${seat}: ${agents[index]}`)),
    model && el("span", {}, `Reviewed with ${model}`),
  );
}
