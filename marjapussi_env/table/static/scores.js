// The track to 12, and a deal's score line by line.
import { inline } from "./cards.js";
import { byId, classes, el, fill, isEcho } from "./dom.js";
import { variantName } from "./rules.js";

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
      el("span", { class: "porvoo" }, el("i", {}, "↑ "), "Porvoo: no trick"),
      el("span", { class: "drop" }, el("i", {}, "↑ "), `past ${goal} drops to ${fallback}`),
    ),
    el("p", { id: "variant" }, el("b", {}, `Deal ${scene.deal}${carried}. `), table.rules && `${variantName(table.rules)}.`),
  );
}

export function accounts(table, result) {
  const row = (label, value, kind) => el("tr", { class: kind }, el("td", {}, label), el("td", {}, value));
  const cards = (label, texts) => texts.length > 0 && el("p", { class: "counted" }, label, texts.map((text) => [inline(text), " "]));
  const account = ({ before, items, haul, won, discards, note, after }, side) =>
    el(
      "section",
      { class: `account side-${side}` },
      el("h3", {}, table.sides[side]),
      el("p", { class: "haul" }, haul),
      cards("Won: ", won),
      cards("Discards: ", discards),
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
  const close = el("button", { class: "primary", autofocus: "", click: (event) => isEcho(event) && event.preventDefault() }, button);
  fill(
    dialog,
    el("h2", { id: "score-title" }, result.winners.length ? "The match is over" : `Deal ${result.deal} is scored`),
    accounts(table, result),
    el("form", { method: "dialog" }, close),
  );
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
