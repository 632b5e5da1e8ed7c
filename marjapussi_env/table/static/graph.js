import { svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM, RIGHT] = [340, 150, 34, 8, 18, 6];

/** `points` has each side's chance at each step, `starts` the steps that begin deals, and `marks` the costly moves. */
export function graph({ points, starts, marks, at, go }) {
  const x = (step) => LEFT + (step / (points.length - 1)) * (WIDTH - LEFT - RIGHT);
  const y = (chance) => TOP + (1 - chance) * (HEIGHT - TOP - BOTTOM);
  const level = (chance) => [
    svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(chance), y2: y(chance) }),
    svg("text", { x: LEFT - 4, y: y(chance) + 3, "text-anchor": "end" }, `${100 * chance}%`),
  ];
  const upright = (step, kind) => svg("line", { class: kind, x1: x(step), x2: x(step), y1: y(0), y2: y(1) });
  const every = Math.ceil(starts.length / 10);
  const deal = (step, index) =>
    index % every === 0 && [upright(step, "grid"), svg("text", { x: x(step) + 2, y: HEIGHT - 5 }, index + 1)];
  const line = (_, side) =>
    svg("polyline", { class: `chance side-${side}`, points: points.map((each, step) => `${x(step)},${y(each[side])}`).join(" ") });
  const mark = ({ step, side, title }) => {
    const click = (event) => {
      event.stopPropagation();
      go(step);
    };
    return svg("circle", { class: "mark", cx: x(step), cy: y(points[step][side]), r: 4, click }, svg("title", {}, title));
  };
  const click = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const across = ((event.clientX - box.left) / box.width) * WIDTH;
    go(Math.round(((across - LEFT) / (WIDTH - LEFT - RIGHT)) * (points.length - 1)));
  };
  return svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Winning chances through the match", click },
    [0, 0.5, 1].map(level),
    svg("text", { x: LEFT - 4, y: HEIGHT - 5, "text-anchor": "end" }, "deal"),
    starts.map(deal),
    points[0].map(line),
    upright(at, "cursor"),
    marks.map(mark),
  );
}
