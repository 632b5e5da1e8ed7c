// Taps are taken in order, and each is sent again until the server answers. It keeps nothing, so that is always safe.
import { Refusal, post } from "./api.js";
import { notify, retract, sleep } from "./dom.js";

const STALL_MS = 400;
const RETRY_MS = 1000;
const PATIENCE_MS = 10_000;

export class Taps {
  #queue = [];
  #failure = null; // the notice of a request that is being sent again
  /** The first in the queue has waited long enough for the reader to be told. */
  stalled = false;
  /** A move was refused, and those behind it were dropped. Until the reader has seen that, no move is taken. */
  halted = false;

  /** `changed` is called when the waiting moves, `stalled` or `halted` change. */
  constructor(changed) {
    this.changed = changed;
  }

  get moves() {
    return this.#queue.map(({ move }) => move).filter(Boolean);
  }

  /** `work` is given a function that posts to the server. `move` is the card or call that was tapped, if any. */
  add(work, move = null) {
    if (move && (this.halted || this.moves.includes(move))) return;
    if (!this.#queue.length) this.goOn();
    this.#queue.push({ work, move });
    if (this.#queue.length === 1) this.#run();
    else this.changed();
  }

  goOn() {
    notify(null);
    if (!this.halted) return;
    this.halted = false;
    this.changed();
  }

  /** Takes back the latest tap if it is a move that is still waiting, and says whether it was. */
  takeBack() {
    if (!this.#queue.at(-1)?.move) return false;
    this.#queue.pop();
    if (this.#queue.length) this.changed();
    else this.clear();
    return true;
  }

  clear() {
    this.#queue = [];
    this.#unstall();
  }

  #unstall() {
    if (this.#failure) retract(this.#failure);
    this.stalled = false;
    this.changed();
  }

  async #run() {
    const [tap] = this.#queue;
    const isDue = () => this.#queue[0] === tap;
    sleep(STALL_MS).then(() => {
      if (!isDue()) return;
      this.stalled = true;
      this.changed();
    });
    try {
      await tap.work((path, data) => this.#ask(path, data, isDue));
    } catch (error) {
      if (isDue()) this.#drop(error);
    }
    if (!isDue()) return;
    this.#queue.shift();
    if (this.#queue.length) this.#run();
    else this.#unstall();
  }

  async #ask(path, data, isDue) {
    while (isDue()) {
      try {
        const reply = await post(path, data, AbortSignal.timeout(PATIENCE_MS));
        if (isDue()) return reply;
      } catch (error) {
        if (error.status >= 400 && error.status < 500) throw error;
        if (isDue()) notify((this.#failure = error.message));
        await sleep(RETRY_MS);
      }
    }
    throw new DOMException("the tap was taken back", "AbortError");
  }

  #drop(error) {
    const { moves } = this;
    this.halted = moves.length > 0;
    this.clear();
    if (error instanceof Refusal) notify(moves.length ? `${error.message}. Not entered: ${moves.join(", ")}` : error.message);
    else reportError(error);
  }
}
