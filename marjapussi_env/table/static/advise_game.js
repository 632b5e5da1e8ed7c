// A game that is being followed: its steps on and back, and the pad that asks for them. The server knows the rules.
import { addressOf, remember } from "./advise_memory.js";
import { drawPad, toggled } from "./advise_pad.js";
import { SUITS, inline } from "./cards.js";
import { byId, fill, notify } from "./dom.js";

const DEALS_REMEMBERED = 50;
const isSame = (one, other) => ["trick", "place", "move"].every((key) => one[key] === other[key]);

export class FollowedGame {
  /** The server's word on the position. */
  state = null;
  /** The `cards` picked so far for the next hand, or for the widow that `move` wins. */
  picking = null;
  /** The state is just before a move that is to be corrected. Nothing has changed yet, so it is not kept. */
  rewound = false;

  /**
   * `kept` outlasts a reload. Besides the `position`, the `adviser` and the `slot`, it has each earlier deal's last
   * position as `deals`, and for a correction the moves set `aside` and the `original` position.
   * `arrived` is called at each new state.
   */
  constructor(kept, taps, arrived) {
    Object.assign(this, { kept: { deals: [], aside: [], ...kept }, taps, arrived });
  }

  get correcting() {
    return this.state.aside?.length > 0;
  }

  /** The deal's moves, made or set aside. */
  get allEntries() {
    return [...this.state.entries.map(({ index, ...entry }) => entry), ...this.state.aside];
  }

  async open(ask) {
    const { position, aside, picking = null } = this.kept;
    this.state = await ask("advise/step", { position, aside });
    this.picking = picking;
  }

  /** Writes the game into the address and its history entry. If the reader has `changed` it, it is remembered too. */
  keep(changed = false) {
    if (!this.rewound) Object.assign(this.kept, { position: this.state.position, aside: this.state.aside ?? [], picking: this.picking });
    if (changed) remember(this.kept);
    history.replaceState({ game: this.kept }, "", addressOf(this.kept));
  }

  arrive(state, changes) {
    Object.assign(this, { state, picking: null, rewound: false });
    Object.assign(this.kept, { original: null }, changes);
    this.keep(true);
    this.arrived();
  }

  /** Arrives after a correction, which Undo takes back whole, and names those of `aside` that have been lost. */
  arriveCorrected(state, aside) {
    const { kept } = this;
    this.arrive(state, { original: kept.aside.length ? kept.original : kept.position });
    const lost = aside.filter((each) => ![...state.entries, ...state.aside].some((other) => isSame(each, other)));
    if (lost.length) notify(`left out, since it no longer fits: ${lost.map(({ move }) => move).join(", ")}`);
  }

  /** A move that wins the widow is made once all of its cards are picked. */
  async play(ask, move, widow = []) {
    const { position, aside, due } = this.state;
    const next = await ask("advise/step", { position, aside, move, widow });
    if (next.widow) this.pick({ move, cards: widow, offered: next.widow });
    else if (aside.length) this.arriveCorrected(next, aside.filter((each) => each.move !== due));
    else this.arrive(next);
  }

  pick(picking) {
    this.picking = picking;
    this.keep(true);
    this.draw();
  }

  repick(ask, cards) {
    return this.picking.move ? this.play(ask, this.picking.move, cards) : this.pick({ cards });
  }

  /** A tap on a card or a call. What it means is decided when its turn comes. */
  tap(action) {
    this.taps.add((ask) => (this.picking ? this.repick(ask, toggled(this.picking.cards, action)) : this.play(ask, action)), action);
  }

  async dealAgain(ask) {
    if (!this.state.scene.result || !this.picking) return; // a second tap on the button
    const { position } = this.state;
    const deals = [...this.kept.deals, position].slice(-DEALS_REMEMBERED);
    this.arrive(await ask("advise/step", { position, hand: this.picking.cards }), { deals });
  }

  /** Goes back to just before one of the deal's moves, and sets the moves from there on aside. */
  async correct(ask, index) {
    const { position, aside } = this.state;
    Object.assign(this, { state: await ask("advise/step", { position, aside, correct: index }), picking: null, rewound: true });
    this.arrived();
  }

  /** Says whether there was anything to take back. There is not at the start of the first deal. */
  async undo(ask) {
    const { picking, kept, state } = this;
    const go = async (position, changes, aside = []) => this.arrive(await ask("advise/step", { position, aside }), changes);
    if (picking?.cards.length) await this.repick(ask, picking.cards.slice(0, -1));
    else if (picking) this.pick(null);
    else if (this.rewound) await go(kept.position, { original: kept.original }, kept.aside);
    else if (kept.original || state.before) await go(kept.original ?? state.before);
    else if (kept.deals.length) await go(kept.deals.at(-1), { deals: kept.deals.slice(0, -1) });
    else return false;
    return true;
  }

  question() {
    const { question, due, cards, calls, aside, scene } = this.state;
    if (!aside.length) return question;
    const trick = `Trick ${scene.tricksWon.reduce((sum, each) => sum + each, 1)}`;
    const fits = cards.includes(due) || calls.some(({ action }) => action === due);
    return [due ? [`${trick}: `, inline(due), fits ? " was entered. " : " no longer fits. "] : `${trick}. `, question];
  }

  /** What the pad offers when no tap is waiting. */
  offer() {
    const { picking, state, taps } = this;
    const { table, scene } = state;
    const mine = scene.hands[table.seat];
    const next = (label, work) => ({ label, primary: true, tap: () => taps.add(work) });
    if (picking?.move) {
      const { cards, offered } = picking;
      return { question: `Tap in the widow: ${cards.length} of ${table.widowSize}.`, mine, open: [...cards, ...offered], picked: cards };
    }
    if (picking) {
      const { cards } = picking;
      const full = cards.length === table.handSize;
      const calls = full ? [next(`Start deal ${scene.deal + 1}`, (ask) => this.dealAgain(ask))] : [];
      return { question: `Your next hand: ${cards.length} of ${table.handSize}.`, open: full ? cards : table.deck, picked: cards, calls };
    }
    if (scene.result?.winners.length) return { question: "The match is over.", deck: [] };
    if (scene.result) {
      return { question: `Deal ${scene.deal} is scored.`, deck: [], calls: [next("Tap in your next hand", () => this.pick(this.picking ?? { cards: [] }))] };
    }
    // There may be one for each suit, so those are kept short.
    const call = ({ action, label }) => ({ action, label, content: action.at(-1) in SUITS ? inline(action) : null, tap: () => this.tap(action) });
    return { question: this.question(), mine, open: state.cards, marked: [state.due], calls: state.calls.map(call) };
  }

  draw() {
    const { taps, state } = this;
    const pad = { deck: state.table.deck, tap: (text) => this.tap(text), ...this.offer() };
    const { moves } = taps;
    if (taps.halted) {
      Object.assign(pad, { open: [], calls: [{ label: "Go on from here", primary: true, tap: () => taps.goOn() }] });
    } else if (taps.stalled) {
      // The offer is for a move that has been made, so any card that is still in play may come next.
      const gone = [...moves, ...state.entries.map(({ move }) => move)];
      const question = [moves.length ? "Waiting to enter " : "Waiting for the server…", moves.flatMap((move) => [inline(move), " "])];
      Object.assign(pad, { question, marked: moves }, !this.picking && { open: pad.deck.filter((text) => !gone.includes(text)) });
    }
    drawPad(pad);
    fill(byId("undo"), this.correcting && !this.picking && !moves.length ? "Cancel" : "Undo").disabled = false;
  }
}
