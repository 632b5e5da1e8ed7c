// Agents' names are often paths that differ in one folder, so cutting off their ends would make them all alike.

const SHORT = 12;
const parts = (name) => name.split(/(?=[/\\,])/);

function sharedEnd(own, other) {
  let count = 0;
  while (count < own.length - 1 && own.at(-1 - count) === other.at(-1 - count)) count += 1;
  return count;
}

/** A name without the end that it shares with another, so that it ends on what sets it apart. Then its start is cut. */
export function shortName(name, others, most = Infinity) {
  const own = parts(name);
  const shared = Math.max(0, ...others.filter((other) => other !== name).map((other) => sharedEnd(own, parts(other))));
  const text = shared && name.length > SHORT ? `${own.slice(0, -shared).join("")}…` : name;
  return text.length > most ? `…${text.slice(1 - most)}` : text;
}
