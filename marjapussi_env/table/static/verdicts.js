// What expert makes of a move, in words.
import { inline, isCard } from "./cards.js";
import { classes, el } from "./dom.js";

const tenths = (chance) => `${(100 * chance).toFixed(1)}%`;

export const costText = ({ cost, ci_high }) => `${tenths(cost)} ± ${tenths(ci_high - cost)}`;

export const briefly = (action) => (action.startsWith("ask") ? "asks" : inline(action));

/** The cost is measured afresh after expert has chosen, so it need not bear that choice out. */
function opinion(table, scene, decision) {
  const preferred = el("span", {}, isCard(decision.preferred) ? inline(decision.preferred) : table.calls[decision.preferred], scene.laying && " in its place");
  if (decision.played === decision.preferred) return "So would expert.";
  if (decision.ci_low > 0) return ["Expert prefers ", preferred, `, which adds ${costText(decision)} to the chance of winning.`];
  if (decision.ci_high < 0) return ["Expert first thought of ", preferred, ", but found this better."];
  return ["Expert thought of ", preferred, ", but found no clear difference."];
}

export function comment(table, scene, decision) {
  const who = table.seats[scene.turn];
  const verb = scene.laying ?? "plays";
  const made = scene.said
    ? `${who}: “${scene.said}” `
    : [`${who} ${scene.turn === table.person ? verb.slice(0, -1) : verb} `, scene.next ? inline(scene.next) : "a card", ". "];
  return el("p", { class: classes(decision?.costly && "costly") }, decision?.costly && el("b", {}, "Costly: "), made, decision && opinion(table, scene, decision));
}

/** A seat's name in the middle of a sentence. */
export const seatInText = (table, seat) => table.seats[seat].replace(/^(You|Seat)/, (word) => word.toLowerCase());

export const placeText = (table, { deal, move, seat }) => `Deal ${deal}, move ${move}, ${seatInText(table, seat)}`;
