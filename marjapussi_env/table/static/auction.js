// The auction and the contract, for a scene that has them.
import { classes, el } from "./dom.js";

/** The seats in the order in which they speak. */
const speakers = (table, { first }) => table.seats.map((_, place) => (first + place) % table.seats.length);

const sideOf = (table, seat) => `side-${seat % table.sides.length}`;

/** A column for each seat and a row for each round, as players write an auction down. */
export function auctionGrid(table, { auction, turn }) {
  const seats = speakers(table, auction);
  const rounds = [];
  const highest = auction.calls.findLast(({ text }) => /\d/.test(text));
  for (const call of [...auction.calls, { seat: turn, text: "?" }]) {
    const column = seats.indexOf(call.seat);
    if (!rounds.length || rounds.at(-1).length > column) rounds.push([]);
    rounds.at(-1)[column] = call;
  }
  const cell = (call) => el("td", { class: call && call === highest && "highest" }, call?.text);
  const waits = (seat) => auction.barred.includes(seat) && !auction.barred.includes(turn);
  const heading = (seat) => el("th", { scope: "col", class: classes(sideOf(table, seat), waits(seat) && "barred") }, table.seats[seat]);
  const rows = rounds.map((round) => el("tr", {}, seats.map((_, column) => cell(round[column]))));
  return el("div", { class: "auction" }, el("table", { "aria-label": "The auction" }, el("thead", {}, el("tr", {}, seats.map(heading))), el("tbody", {}, rows)));
}

/** Each seat's calls. They take little room, and so stay in sight all through the deal. */
export function auctionLines(table, { auction }) {
  const line = (seat) => {
    const calls = auction.calls.filter((call) => call.seat === seat).map(({ text }) => text);
    const none = auction.barred.includes(seat) ? auction.briefly : "–";
    return el("span", { class: sideOf(table, seat) }, el("b", {}, table.seats[seat]), " ", el("span", {}, calls.join(" ") || none), " ");
  };
  return el("div", { id: "auction", class: auction.open && "open", role: "group", "aria-label": "The auction" }, speakers(table, auction).map(line));
}

export function contractCard(table, { label, points, seat, note }) {
  const terms = [seat !== null && table.seats[seat], note].filter(Boolean).join(", ");
  return el("div", { id: "contract", class: seat !== null && sideOf(table, seat) }, el("span", {}, label), " ", points && el("b", {}, String(points)), " ", el("span", {}, terms));
}
