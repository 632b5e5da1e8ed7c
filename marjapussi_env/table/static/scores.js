// The track to 12, and a deal's score line by line.
import { byId, classes, el, fill } from "./dom.js";

export function drawTrack({ goal, fallback }, table, scene) {
  const marks = Array.from({ length: goal + 1 }, (_, points) => points);
  const cell = (score) => (points) =>
    el(
      "span",
      { class: classes("step", points < score && "passed", points === score && "here", points === fallback && "fallback", points === goal && "goal") },
      [0, fallback, goal, score].includes(points) ? points : "",
    );
  const lane = (name, side) =>
    el(
      "div",
      { class: `lane side-${side}`, role: "img", "aria-label": `${name}: ${scene.scores[side]} points` },
      el("b", {}, name),
      marks.map(cell(scene.scores[side])),
    );
  const carried = scene.carry ? `, ${scene.carry} carried` : "";
  fill(
    byId("track"),
    table.sides.map(lane),
    el(
      "div",
      { class: "lane legend" },
      el("b", {}, `Deal ${scene.deal}${carried}`),
      el("span", { class: "porvoo" }, "↑ Porvoo: no trick"),
      el("span", { class: "drop" }, `↑ past ${goal} drops here`),
    ),
  );
}

export function accounts(table, result) {
  const row = (label, value, kind) => el("tr", { class: kind }, el("td", {}, label), el("td", {}, value));
  const account = ({ before, items, haul, note, after }, side) =>
    el(
      "section",
      { class: `account side-${side}` },
      el("h3", {}, table.sides[side]),
      el("p", { class: "haul" }, haul),
      el("table", {}, row("Before", before), items.map(([label, points]) => row(label, `+${points}`)), row("Now", after, "total")),
      note && el("p", { class: "note" }, note),
    );
  return [
    el("div", { class: "accounts" }, result.accounts.map(account)),
    result.verdicts.map((text) => el("p", { class: "verdict" }, text)),
  ];
}

/** Resolves when the reader has closed it. */
export function showScore(table, result, button) {
  const dialog = byId("score");
  fill(
    dialog,
    el("h2", { id: "score-title" }, result.winners.length ? "The match is over" : `Deal ${result.deal} is scored`),
    accounts(table, result),
    el("form", { method: "dialog" }, el("button", { class: "primary", autofocus: "" }, button)),
  );
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
