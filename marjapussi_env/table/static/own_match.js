// This tab's own match, and opening another in its place.
import { fetched, get, keep, kept, post, report } from "./api.js";
import { byId, el, fill, isEcho } from "./dom.js";

let opening = null; // a new match's first scenes, on their way to the table
let dealing = false;

export const matchPath = (key) => `matches/${encodeURIComponent(key)}`;

/** Its key and state, or null if there is none that the server still has. */
async function ownMatch() {
  const [key] = kept("matches");
  const state = key && (await get(matchPath(key)).catch((error) => (error.status === 404 ? null : Promise.reject(error))));
  return state ? { key, state } : null;
}

/** A match that is reached by its address becomes the tab's own only if the tab has none. */
export async function adopt(key) {
  if (!kept("matches").includes(key) && !(await ownMatch())) sessionStorage.setItem("matches", key);
}

export const recordOf = async (key) => (await fetched(`${matchPath(key)}/record`)).blob();

const savedMark = (key, state) => `${key} ${state.sheet.length}`;

export async function download(key, state) {
  const address = URL.createObjectURL(await recordOf(key));
  el("a", { href: address, download: `${state.game}.jsonl` }).click();
  URL.revokeObjectURL(address);
  sessionStorage.setItem("saved", savedMark(key, state));
}

/** Asks, unless the match is over and its record has been downloaded. */
async function mayClose({ key, state }) {
  const over = state.lastResult?.winners.length > 0;
  if (over && sessionStorage.getItem("saved") === savedMark(key, state)) return true;
  const [{ deal, scores }] = state.scenes;
  const standing = state.sides.map((name, side) => `${name} ${scores[side]}`).join(", ");
  const dialog = byId("abandon");
  fill(byId("abandon-title"), over ? "Close your finished match?" : "Abandon your match?");
  fill(byId("abandon-place"), over ? `It ended ${standing}. Its record goes with it, unless you download that.` : `It is in deal ${deal}: ${standing}.`);
  fill(dialog.querySelector("[value=abandon]"), over ? "Close it" : "Abandon it");
  Object.assign(byId("abandon-download"), { hidden: !state.lastResult, onclick: () => download(key, state).catch(report) });
  dialog.onclick = (event) => void (isEcho(event) && event.preventDefault());
  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  return dialog.returnValue === "abandon";
}

export async function openMatch(path, order) {
  if (dealing) return;
  dealing = true;
  try {
    const own = await ownMatch();
    if (own && !(await mayClose(own))) return;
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
