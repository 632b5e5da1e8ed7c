// Choosing a table, and opening a match in place of this tab's present one.
import { get, keep, kept, post, report } from "./api.js";
import { byId, el, fill, isEcho } from "./dom.js";
import { shortName } from "./names.js";
import { chosenRules, drawRules } from "./rules.js";

const OTHER_SEATS = { 3: ["West", "East"], 4: ["West", "Partner", "East"] };
const LONGEST_OPTION = 20;
const form = byId("setup");
let opening = null; // a new match's first scenes, on their way to the table
let dealing = false;

async function mayReplace() {
  const [key] = kept("matches");
  const state = key && (await get(`matches/${encodeURIComponent(key)}`).catch((error) => (error.status === 404 ? null : Promise.reject(error))));
  if (!state || state.lastResult?.winners.length) return true;
  const [{ deal, scores }] = state.scenes;
  const dialog = byId("abandon");
  fill(byId("abandon-place"), `It is in deal ${deal}: ${state.sides.map((name, side) => `${name} ${scores[side]}`).join(", ")}.`);
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "abandon";
}

/** Asks first if that would end a match in progress. */
export async function openMatch(path, order) {
  if (dealing) return;
  dealing = true;
  try {
    if (!(await mayReplace())) return;
    opening = await post(path, order);
    await keep("matches", opening.key);
    location.hash = `match/${opening.key}`;
  } finally {
    dealing = false;
  }
}

export function takeOpening(key) {
  const taken = opening?.key === key ? opening : null;
  opening = null;
  return taken;
}

const chosenAgents = () => new FormData(form).getAll("agent").map(Number);

export const showLobby = () => drawRules({ rules: chosenRules(form) });

export function setUpLobby(setup) {
  const offer = JSON.stringify(setup.agents);
  const stored = JSON.parse(localStorage.getItem("lobby")) ?? {};
  // A server with other agents was started to play those, and at their table size.
  const sameOffer = stored.offer === offer;
  const agents = sameOffer ? stored.agents : {};
  const rules = { ...stored.rules, players: sameOffer ? stored.rules.players : setup.players };
  for (const [name, value] of Object.entries(rules)) form.elements[name][typeof value === "boolean" ? "checked" : "value"] = value;
  byId("variant-choices").open = [...byId("variant-choices").querySelectorAll("select, input")].some(
    (field) => field.selectedIndex > 0 || field.checked !== field.defaultChecked,
  );

  const drawAgents = () => {
    const players = form.elements.players.value;
    const names = setup.agents[players];
    const options = (place) =>
      Object.entries(names).map(([number, name]) =>
        el("option", { value: number, title: name, selected: agents[players]?.[place] === Number(number) }, shortName(name, Object.values(names), LONGEST_OPTION)),
      );
    fill(byId("agent-choices"), OTHER_SEATS[players].map((seat, place) => el("label", {}, seat, el("select", { name: "agent" }, options(place)))));
  };
  drawAgents();
  form.addEventListener("change", ({ target }) => {
    if (target.name === "players") drawAgents();
    agents[form.elements.players.value] = chosenAgents();
    localStorage.setItem("lobby", JSON.stringify({ offer, agents, rules: chosenRules(form) }));
    showLobby();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    openMatch("matches", { rules: chosenRules(form), agents: chosenAgents() }).catch(report);
  });
  byId("abandon").addEventListener("click", (event) => {
    if (isEcho(event)) event.preventDefault();
  });
}
