"""A finished deal's score, line by line, so that a person can check it by hand."""

from collections import Counter

from marjapussi_env.engine.cards import RANKS, card_points
from marjapussi_env.game.game import Game
from marjapussi_env.game.notation import CARD_TEXTS, SUIT_NAMES
from marjapussi_env.render.table_words import fanned, seat_names, side_names
from marjapussi_env.table.game_parts import Data

from ..fields import DealResult
from ..kernels import state as s


def _haul(cards: list[int]) -> str:
    """The sum of the cards' points, rank by rank."""
    ranks = sorted(Counter(card % RANKS for card in cards if card_points(1 << card)).items(), reverse=True)
    return " + ".join(f"{count}\N{MULTIPLICATION SIGN}{card_points(1 << rank)}" for rank, count in ranks)


def _ruling(result: DealResult, side: int, declaring: bool, german: bool) -> tuple[str, str]:
    """The label of a side's change in score, and a note on why it is not simply the points taken."""
    points, contract = result.points[side], result.contract
    if declaring and result.made:
        return "Contract made", ""
    if declaring and result.tricks[side]:
        return "Contract lost", f"{points} is short of {contract}."
    if declaring:
        return "Contract lost", f"With no trick, the contract of {contract} counts twice."
    if side not in result.porvoo:
        return f"{points} to the nearest 5", ""
    if not german:
        return "Porvoo", f"No trick costs the winning bid, {result.bid}."
    if result.made:
        return "Porvoo", f"No trick costs twice the contract of {contract}."
    return "Porvoo", "No trick costs nothing, as the contract was lost."


def _account(finished: Game, side: int) -> Data:
    result, rules = finished.last_deal, finished.rules
    declaring = result.declarer is not None and result.declarer % rules.sides == side
    won = sorted((card for card in finished.won(side) if card_points(1 << card)), key=lambda card: -(card % RANKS))
    discards = finished.discards if declaring else []
    count = [("Cards", card_points(sum(1 << card for card in won + discards)))]
    if side == result.last_trick:
        count.append(("Last trick", s.LAST_TRICK_POINTS))
    married = [suit for suit, owner in finished.marriages if owner == side]
    count += [(f"Marriage in {SUIT_NAMES[suit]}", s.MARRIAGE_POINTS[suit]) for suit in married]
    label, note = _ruling(result, side, declaring, bool(finished.row[s.GERMAN]))
    before, after = result.scores_before[side], result.scores[side]
    return {
        "won": [CARD_TEXTS[card] for card in won],
        "discards": fanned(discards),
        "haul": _haul(won + discards),
        "count": count,
        "before": before,
        "items": [(label, after - before)],
        "after": after,
        "note": note,
    }


def _verdicts(finished: Game, person: int | None) -> list[str]:
    result, sides = finished.last_deal, side_names(finished.rules, person)
    verdicts = [f"{sides[side]} won the match." for side in finished.winners]
    if result.declarer is None:
        verdicts.append("Nobody bid, so there was no contract.")
    else:
        side, outcome = result.declarer % len(sides), "made" if result.made else "lost"
        verdicts.append(f"{sides[side]} {outcome} the contract of {result.contract}, with {result.points[side]}.")
    if sum(score > s.GOAL for score in result.scores) > 1:
        rule = "the declarer's side wins if it is one of them, and otherwise the highest"
        verdicts.append(f"With several past {s.GOAL}, {rule if finished.winners else 'a tie means that play goes on'}.")
    return verdicts


def result_parts(finished: Game, person: int | None) -> Data:
    """Huutopussi's keys of a finished deal's result."""
    result, summary = finished.last_deal, "All passed"
    if result.declarer is not None:
        declarer = seat_names(finished.rules, person)[result.declarer]
        summary = f"{declarer} {'made' if result.made else 'lost'} {result.contract}"
    accounts = [_account(finished, side) for side in range(finished.rules.sides)]
    return {"accounts": accounts, "verdicts": _verdicts(finished, person), "summary": summary}
