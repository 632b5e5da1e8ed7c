// The Rules dialog. Its text comes from the server, for the variant that is on the screen.
import { post, report } from "./api.js";
import { card } from "./cards.js";
import { byId, el, fill } from "./dom.js";

const RANKS_SECTION = "The cards";
let wanted = null; // the table whose rules the dialog is to show

/** Makes the header and the Rules those of this table. The lobby's has no `seats`, and only a review's has a `model`. */
export function drawRules(table) {
  wanted = table;
  document.title = byId("game-title").textContent = table.title;
  fill(byId("rules-text"));
}

function drawText({ variant, ranks, sections }, { seats = [], agents, model }) {
  const section = ({ title, paragraphs }) => [
    el("h3", {}, title),
    title === RANKS_SECTION && el("div", { class: "row", id: "ranks" }, ranks.map((rank) => card(`${rank}S`))),
    ...paragraphs.map((text) => el("p", {}, text)),
  ];
  const players = agents && seats.map((seat, index) => seat !== "You" && el("span", {}, `${seat}: ${agents[index]}`));
  const heading = el("p", { id: "rules-variant" }, el("b", {}, variant), players, model && el("span", {}, `Reviewed with ${model}`));
  fill(byId("rules-text"), heading, sections.map(section));
}

export async function showRules() {
  const table = wanted;
  if (!table) return;
  fill(byId("rules-title"), `How to play ${table.title}`);
  byId("rules").showModal();
  try {
    const text = await post("rules", table.rules);
    if (table === wanted) drawText(text, table);
  } catch (error) {
    byId("rules").close();
    report(error);
  }
}
