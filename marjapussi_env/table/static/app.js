// The lobby, and which view the address leads to.
import { Refusal, get, keep, post } from "./api.js";
import { card } from "./cards.js";
import { byId, el, fill, notify } from "./dom.js";
import { Play } from "./play.js";
import { Review, openRecord } from "./review.js";

const OTHER_SEATS = { 3: ["West", "East"], 4: ["West", "Partner", "East"] };
const setup = await get("setup");
const form = byId("setup");
let leave = new AbortController();
let opening = null; // a new match's first scenes, on their way from the lobby to the table

function report(error) {
  if (!(error instanceof Refusal)) throw error;
  notify(error.message);
}

function drawAgentChoices() {
  const players = form.elements.players.value;
  const options = () => Object.entries(setup.agents[players]).map(([number, name]) => el("option", { value: number }, name));
  fill(byId("agent-choices"), OTHER_SEATS[players].map((place) => el("label", {}, place, el("select", { name: "agent" }, options()))));
}

async function deal() {
  const chosen = new FormData(form);
  const rules = {
    players: Number(chosen.get("players")),
    deck: Number(chosen.get("deck")),
    counting: chosen.get("counting"),
    must_trump: chosen.has("must_trump"),
    ace_spade_lead: chosen.has("ace_spade_lead"),
  };
  opening = await post("matches", { rules, agents: chosen.getAll("agent").map(Number) });
  await keep("matches", opening.key);
  location.hash = `match/${opening.key}`;
}

function showOnly(kind) {
  const kept = sessionStorage.getItem("matches");
  byId("lobby").hidden = kind !== "new";
  byId("room").hidden = kind === "new";
  byId("play-tools").hidden = kind !== "match";
  byId("review-tools").hidden = kind !== "review";
  Object.assign(byId("resume"), { hidden: !kept, href: `#match/${kept}` });
}

async function route() {
  const [kind, key] = location.hash.slice(1).split("/");
  const View = key && new Map([["match", Play], ["review", Review]]).get(kind);
  const first = opening?.key === key ? opening : null;
  leave.abort();
  leave = new AbortController();
  opening = null;
  byId("score").close();
  notify(null);
  scrollTo(0, 0);
  showOnly(View ? kind : "new");
  try {
    if (View) await new View(setup, key, leave.signal).begin(first);
  } catch (error) {
    leave.abort();
    if (error.status === 404 && sessionStorage.getItem("matches") === key) sessionStorage.removeItem("matches");
    showOnly("new");
    report(error);
  }
}

for (const row of document.querySelectorAll("[data-cards]")) fill(row, row.dataset.cards.split(" ").map((text) => card(text)));
for (const id of ["open-rules", "learn"]) byId(id).addEventListener("click", () => byId("rules").showModal());
byId("open-record").addEventListener("click", () => byId("record-file").click());
byId("record-file").addEventListener("change", async ({ target }) => {
  if (target.files[0]) await openRecord(target.files[0], setup).catch(report);
  target.value = "";
});
byId("pace").value = localStorage.getItem("pace") ?? "1";
byId("pace").addEventListener("change", ({ target }) => localStorage.setItem("pace", target.value));
form.elements.players.value = setup.players;
form.elements.players.addEventListener("change", drawAgentChoices);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  byId("deal").disabled = true;
  await deal().catch(report);
  byId("deal").disabled = false;
});
addEventListener("hashchange", route);
drawAgentChoices();
route();
