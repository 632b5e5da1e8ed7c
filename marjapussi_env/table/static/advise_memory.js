// Where a followed game is kept: its position and adviser in the address, and the rest in the history entry.
// The browser also remembers two games, so that one from a link never replaces the reader's own.

const decoded = (text) => new URLSearchParams(`p=${text}`).get("p"); // leaves a damaged escape for the server to name

/** The position and the adviser in a link to this page. Any other text is itself the position. */
export function readLink(text) {
  const [, query, position] = text.match(/(?:\?([^#\s]*))?#(.*)/s) ?? [];
  if (position === undefined) return { position: decoded(text) };
  const encoded = position.match(/^\S*%20\S*[^\s>.,!]/)?.[0]; // a message's punctuation and words may follow the link
  return { position: decoded(encoded ?? position), adviser: new URLSearchParams(query).get("adviser") ?? "" };
}

export const addressOf = ({ position, adviser }) =>
  `${location.pathname}${adviser ? `?${new URLSearchParams({ adviser })}` : ""}#${encodeURIComponent(position)}`;

/** `slot` is "own" or "linked". */
export const remembered = (slot) => JSON.parse(localStorage.getItem(`${slot} game`));

/** A game without a slot has come from a link. It becomes the reader's own only if there is none. */
export function remember(game) {
  game.slot ??= remembered("own") ? "linked" : "own";
  localStorage.setItem(`${game.slot} game`, JSON.stringify(game));
}

/** The game that the address leads to, or null for the opening. */
export function gameAtAddress() {
  const link = readLink(location.href);
  if (!location.hash) return null;
  const known = [history.state?.game, remembered("own"), remembered("linked")].find((game) => game?.position === link.position);
  return { ...known, ...link };
}
