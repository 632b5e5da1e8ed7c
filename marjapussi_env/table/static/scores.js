// The standings, a deal's score line by line, and the score sheet.
import { auctionLines } from "./auction.js";
import { inline } from "./cards.js";
import { byId, classes, el, fill, isEcho, svg } from "./dom.js";

const figure = (points) => String(points).replace("-", "−");
const signed = (points) => (points > 0 ? `+${points}` : figure(points));

/** A short race has a step for each point. */
function steps({ goal, fallback }, score) {
  const step = (_, points) =>
    el(
      "span",
      { class: classes("step", points < score && "passed", points === score && "here", points === fallback && "fallback", points === goal && "goal") },
      [0, fallback, goal, score].includes(points) ? points : "",
    );
  return Array.from({ length: goal + 1 }, step);
}

/** A long race has a bar from 0, which runs to the left for a score below it. */
function bar({ track: { goal, taken }, scores }, side) {
  const [low, high, score] = [Math.min(0, ...scores), Math.max(goal, ...scores), scores[side]];
  const share = (points) => `${(100 * points) / (high - low)}%`;
  const mark = (points) => svg("line", { x1: share(points - low), x2: share(points - low), y2: "100%" });
  const filled = svg("rect", { x: share(Math.min(score, 0) - low), width: share(Math.abs(score)), height: "100%" });
  return [
    el("span", { class: classes("here", score < 0 && "debt") }, figure(score)),
    svg("svg", { class: score < 0 && "debt" }, filled, mark(0), mark(goal)),
    el("span", { class: "so-far" }, taken ? `took ${taken[side]}` : `of ${goal}`),
  ];
}

export function drawTrack(table, scene) {
  const { track, scores } = scene;
  const lane = (name, side) =>
    el(
      "div",
      {
        class: classes("lane", `side-${side}`, !track.steps && "long"),
        role: "img",
        "aria-label": `${name}: ${scores[side]} points${track.taken ? `, and ${track.taken[side]} taken in this deal` : ""}`,
      },
      el("b", {}, name),
      track.steps ? steps(track, scores[side]) : bar(scene, side),
    );
  const pointer = (text, index) => el("span", { class: index ? "drop" : "porvoo" }, el("i", {}, "↑ "), text);
  const deal = el("b", {}, `Deal ${scene.deal}${scene.note && `, ${scene.note}`}. `);
  fill(
    byId("track"),
    table.sides.map(lane),
    track.steps && el("div", { class: "lane legend" }, track.legend.map(pointer)),
    el("p", { id: "variant" }, deal, `${scene.variant}. `, !track.steps && track.legend.join(" ")),
    scene.auction && auctionLines(table, scene),
  );
}

export function accounts(table, result) {
  const row = (label, value, kind) => el("tr", { class: kind }, el("td", {}, label), el("td", {}, value));
  const cards = (label, texts) => texts.length > 0 && el("p", { class: "counted" }, label, texts.map((text) => [inline(text), " "]));
  const points = (count) =>
    el("table", { class: "count" }, count.map((each) => row(...each)), row("Points", count.reduce((sum, [, each]) => sum + each, 0), "sum"));
  const account = ({ before, count, items, haul, won, discards, note, after }, side) =>
    el(
      "section",
      { class: `account side-${side}` },
      el("h3", {}, table.sides[side]),
      cards("Won: ", won),
      cards("Discards: ", discards),
      haul && el("p", { class: "haul" }, haul),
      count.length > 0 && points(count),
      el("table", { class: "change" }, row("Before", figure(before)), items.map(([label, change]) => row(label, signed(change))), row("Now", figure(after), "total")),
      note && el("p", { class: "note" }, note),
    );
  return [
    result.verdicts.map((text) => el("p", { class: "verdict" }, text)),
    el("div", { class: "accounts" }, result.accounts.map(account)),
  ].flat();
}

/** The match's deals up to that of `result`, since the server may be a deal ahead of the reader. */
export function scoreSheet({ sides, sheet }, result) {
  const cell = ([before, after]) => el("td", {}, el("small", {}, signed(after - before)), " ", el("b", { class: after < 0 && "debt" }, figure(after)));
  const row = ({ deal, summary, scores }) => el("tr", {}, el("th", { scope: "row" }, el("b", {}, String(deal)), " ", summary), scores.map(cell));
  const heading = (name, side) => el("th", { scope: "col", class: `side-${side}` }, name);
  return el(
    "table",
    { class: "sheet" },
    el("caption", {}, "Score sheet"),
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Deal"), sides.map(heading))),
    el("tbody", {}, sheet.filter(({ deal }) => deal <= result.deal).map(row)),
  );
}

/** Resolves when the reader has closed it. */
export function showScore(table, result, button) {
  const dialog = byId("score");
  const close = el("button", { class: "primary", autofocus: "", click: (event) => isEcho(event) && event.preventDefault() }, button);
  const title = el("h2", { id: "score-title" }, result.winners.length ? "The match is over" : `Deal ${result.deal} is scored`);
  fill(dialog, el("form", { method: "dialog", class: "heading" }, title, close), accounts(table, result), scoreSheet(table, result));
  dialog.showModal();
  dialog.scrollTop = 0;
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
