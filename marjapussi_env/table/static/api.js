export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function fetched(path, options = {}) {
  const reply = await fetch(`api/${path}`, options).catch(() => {
    throw new Refusal("the server does not answer; is marjapussi serve still running?", 0);
  });
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({ error: `the server failed with status ${reply.status}` }));
  throw new Refusal(error, reply.status);
}

export const get = async (path, signal) => (await fetched(path, { signal })).json();

export const post = async (path, data) =>
  (await fetched(path, { method: "POST", body: data instanceof Blob ? data : JSON.stringify(data) })).json();

/** Each tab keeps one match and one review open on the server. */
export async function keep(kind, key) {
  const old = sessionStorage.getItem(kind);
  sessionStorage.setItem(kind, key);
  if (old && old !== key) await fetched(`${kind}/${encodeURIComponent(old)}`, { method: "DELETE" });
}
