import { notify, retract, sleep } from "./dom.js";

const NO_ANSWER = "the server does not answer; is marjapussi serve still running?";
const RETRY_MS = 1000;
const KEPT = { matches: 1, reviews: 5 }; // several reviews, so that Back still leads to them

/** A `status` of 0 means that no answer came. `busy` means that the same request may succeed in a moment. */
export class Refusal extends Error {
  constructor(message, status, busy = false) {
    super(message);
    Object.assign(this, { status, busy });
  }
}

function unanswered(error) {
  throw error.name === "AbortError" ? error : new Refusal(NO_ANSWER, 0);
}

export async function fetched(path, options = {}) {
  const reply = await fetch(`api/${path}`, options).catch(unanswered);
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({ error: `the server failed with status ${reply.status}` }));
  throw new Refusal(error, reply.status, reply.headers.has("Retry-After"));
}

export const get = async (path, signal) => (await fetched(path, { signal })).json().catch(unanswered);

export const post = async (path, data, signal) =>
  (await fetched(path, { method: "POST", body: data instanceof Blob ? data : JSON.stringify(data), signal })).json().catch(unanswered);

/** Like `get`, but it waits out a lost connection or a busy server. */
export async function insist(path, signal) {
  for (;;) {
    try {
      const data = await get(path, signal);
      retract(NO_ANSWER);
      return data;
    } catch (error) {
      if (error.status === 0) notify(NO_ANSWER);
      else if (!error.busy) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/** Shows a refusal to the reader. A request that the page itself gave up is no error. */
export function report(error) {
  if (error instanceof Refusal) notify(error.message);
  else if (error.name !== "AbortError") throw error;
}

/** The keys that this tab holds open on the server, the latest first. */
export const kept = (kind) => sessionStorage.getItem(kind)?.split(" ") ?? [];

/** The oldest makes way. If it cannot be closed now, the server drops it once it is idle. */
export async function keep(kind, key) {
  const keys = [...new Set([key, ...kept(kind)])];
  sessionStorage.setItem(kind, keys.slice(0, KEPT[kind]).join(" "));
  await Promise.allSettled(keys.slice(KEPT[kind]).map((old) => fetched(`${kind}/${encodeURIComponent(old)}`, { method: "DELETE" })));
}
