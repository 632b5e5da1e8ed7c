import { svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM, RIGHT] = [340, 150, 34, 8, 18, 6];
const [RADIUS, APART, REACH] = [4, 10, 14];

/** Gives each mark a `top` at which it covers no earlier one, as near to its own height as there is room. */
function spread(marks) {
  const shifts = Array.from({ length: (2 * HEIGHT) / APART }, (_, index) => Math.ceil(index / 2) * APART * (-1) ** index);
  const placed = [];
  for (const mark of marks) {
    const near = placed.filter((other) => Math.abs(other.x - mark.x) < APART);
    const free = (top) => top >= RADIUS && top <= HEIGHT - BOTTOM && near.every((other) => Math.hypot(other.x - mark.x, other.top - top) >= APART);
    placed.push({ ...mark, top: shifts.map((shift) => mark.y + shift).find(free) ?? mark.y });
  }
  return placed;
}

/** `points` has each side's chance at each step, `starts` the steps that begin deals from `firstDeal` on, and `marks` the costly moves. */
export function graph({ points, starts, firstDeal, marks, at, go }) {
  const x = (step) => LEFT + (step / (points.length - 1)) * (WIDTH - LEFT - RIGHT);
  const y = (chance) => TOP + (1 - chance) * (HEIGHT - TOP - BOTTOM);
  const level = (chance) => [
    svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(chance), y2: y(chance) }),
    svg("text", { x: LEFT - 4, y: y(chance) + 3, "text-anchor": "end" }, `${100 * chance}%`),
  ];
  const upright = (step, kind) => svg("line", { class: kind, x1: x(step), x2: x(step), y1: y(0), y2: y(1) });
  const every = Math.ceil(starts.length / 10);
  const deal = (step, index) =>
    index % every === 0 && [upright(step, "grid"), svg("text", { x: x(step) + 2, y: HEIGHT - 5 }, firstDeal + index)];
  const line = (_, side) =>
    svg("polyline", { class: `chance side-${side}`, points: points.map((each, step) => `${x(step)},${y(each[side])}`).join(" ") });
  const placed = spread(marks.map((mark) => ({ ...mark, x: x(mark.step), y: y(points[mark.step][mark.side]) })));
  const stem = (mark) => svg("line", { class: "stem", x1: mark.x, x2: mark.x, y1: mark.y, y2: mark.top });
  const dot = (mark) => svg("circle", { class: "mark", cx: mark.x, cy: mark.top, r: RADIUS }, svg("title", {}, mark.title));
  const click = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const [across, down] = [event.clientX - box.left, event.clientY - box.top].map((offset) => (offset / box.width) * WIDTH);
    const distance = (mark) => Math.hypot(mark.x - across, mark.top - down);
    const [nearest] = placed.filter((mark) => distance(mark) < REACH).sort((a, b) => distance(a) - distance(b));
    go(nearest?.step ?? Math.round(((across - LEFT) / (WIDTH - LEFT - RIGHT)) * (points.length - 1)));
  };
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Winning chances through the match", click },
    [0, 0.5, 1].map(level),
    svg("text", { x: LEFT - 4, y: HEIGHT - 5, "text-anchor": "end" }, "deal"),
    starts.map(deal),
    points[0].map(line),
    upright(at, "cursor"),
    placed.map(stem),
    placed.map(dot),
  );
}
