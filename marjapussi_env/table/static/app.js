// Which view the address leads to: #match/KEY, #review/KEY?match=2&deal=3&move=14&seat=1, or else the lobby.
import { insist, kept, report } from "./api.js";
import { card } from "./cards.js";
import { byId, fill, notify } from "./dom.js";
import { Lobby } from "./lobby.js";
import { Play } from "./play.js";
import { Review, openRecord } from "./review.js";
import { showRules } from "./rules.js";

const setup = await insist("setup");
const lobby = new Lobby(setup);
let leave = new AbortController();

function showOnly(kind) {
  const [match] = kept("matches");
  document.body.dataset.view = kind;
  byId("lobby").hidden = kind !== "new";
  byId("room").hidden = !["match", "review"].includes(kind);
  for (const id of ["play-tools", "settings", "sheet"]) byId(id).hidden = kind !== "match";
  byId("review-tools").hidden = kind !== "review";
  for (const id of ["resume", "leave-review"]) Object.assign(byId(id), { hidden: !match, href: `#match/${match}` });
  if (kind === "new") lobby.show();
}

async function route(address) {
  const [path, query] = new URL(address).hash.slice(1).split("?");
  const [kind, key] = path.split("/");
  const View = key && new Map([["match", Play], ["review", Review]]).get(kind);
  leave.abort();
  const { signal } = (leave = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  notify(null);
  scrollTo(0, 0);
  showOnly(View ? "loading" : "new"); // the last view's cards must not pass for this one's
  try {
    if (View) await new View(setup, key, signal).begin(() => showOnly(kind), new URLSearchParams(query));
  } catch (error) {
    if (signal.aborted) return;
    leave.abort();
    if (error.status === 404 && kept("matches").includes(key)) sessionStorage.removeItem("matches");
    showOnly("new");
    report(error);
  }
}

for (const row of document.querySelectorAll("[data-cards]")) fill(row, row.dataset.cards.split(" ").map((text) => card(text)));
for (const id of ["open-rules", "learn"]) byId(id).addEventListener("click", showRules);
byId("open-record").addEventListener("click", () => byId("record-file").click());
byId("record-file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) openRecord(file, setup).catch(report);
});
byId("pace").value = localStorage.getItem("pace") ?? "1";
byId("pace").addEventListener("change", ({ target }) => localStorage.setItem("pace", target.value));
// Not `location`: the view that is being left may have written to it once more before the event came.
addEventListener("hashchange", ({ newURL }) => route(newURL));
route(location.href);
