// The box that picks one of a file's matches. The latest wish wins, and the box ends on the match that is shown.
import { insist, report } from "./api.js";
import { byId, notify } from "./dom.js";

export class Chooser {
  /** `show` is given the summary of each match that opens. */
  constructor(path, show, signal) {
    Object.assign(this, { path, show, box: byId("match-number") });
    const on = (node, type, work) => node.addEventListener(type, work, { signal });
    const step = (direction) => this.choose(this.wanted + direction, direction);
    on(byId("previous-match"), "click", () => step(-1));
    on(byId("next-match"), "click", () => step(1));
    on(this.box, "input", () => delete this.box.dataset.shortcuts);
    on(this.box, "change", () => this.choose(Number(this.box.value), 0));
    on(this.box, "keydown", (event) => {
      const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      step(direction);
    });
    signal.addEventListener("abort", () => this.request?.abort());
  }

  /** Between edits the left and right arrows belong to the review. */
  display(match) {
    this.wanted = this.box.value = match;
    this.box.dataset.shortcuts = "";
  }

  settle({ match, matches }) {
    Object.assign(this, { shown: match, matches });
    byId("match-choice").hidden = matches === 1;
    byId("match-count").textContent = `of ${matches.toLocaleString("en")}`;
    this.display(match);
  }

  holds(match) {
    return Number.isInteger(match) && match >= 1 && match <= this.matches;
  }

  /** A step in a `direction` goes on past the matches that cannot be read. */
  async choose(match, direction) {
    if (!this.holds(match)) {
      if (!direction) notify(`choose a match from 1 to ${this.matches.toLocaleString("en")}`);
      return this.display(this.wanted);
    }
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    notify(null);
    for (let tried = match; this.holds(tried); tried += direction) {
      this.display(tried);
      try {
        if (tried !== this.shown) this.show(await insist(`${this.path}?match=${tried}`, signal));
        return;
      } catch (error) {
        if (signal.aborted) return;
        if (error.status === 400) notify(`match ${tried} cannot be opened: ${error.message}`);
        else report(error);
        if (error.status !== 400 || !direction) break;
      }
    }
    this.display(this.shown);
  }
}
