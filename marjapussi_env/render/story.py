"""A record, as a person would tell it."""

from collections.abc import Iterator

from ..engine import state as s
from ..engine.cards import ASK_HALF, ASK_WHOLE, CARDS, NO, YES
from ..game.game import Game
from ..game.notation import SUIT_NAMES, action_text
from ..game.position import DealResult, Marriage
from ..game.records import Record
from .text import hand_text, printable, rules_text, scores_text, side_name, status_text


def _spoken(before: Game, after: Game, action: int) -> str:
    who = f"Seat {before.turn}"
    if action == ASK_WHOLE:
        return f"{who} asks whole."
    if action == NO:
        return f"{who} says no."
    if ASK_HALF <= action < NO:
        return f"{who} asks half in {SUIT_NAMES[action - ASK_HALF]}."
    suit = SUIT_NAMES[after.marriages[-1].suit]
    said = "says yes" if action == YES else f"{'declares' if before.phase == 'declare' else 'names'} {suit}"
    return f"{who} {said}: {'a small marriage' if before.marriages else f'{suit} are trumps'}."


def point_sources(result: DealResult, marriages: list[Marriage], side: int) -> list[tuple[str, int]]:
    """What a side scored for in a deal with these marriages, and how much."""
    sources = [("small marriage", 1) if n else ("trumps", 2) for n, each in enumerate(marriages) if each.side == side]
    sources += [("last trick", 1)] * (side == result.last_trick)
    if side == result.cards:
        sources += [("cards", 1), ("carried", result.carry)] if result.carry else [("cards", 1)]
    return sources


def score_lines(after: Game, marriages: list[Marriage]) -> Iterator[str]:
    """Why each side's score is what it is, after a deal with these marriages."""
    result = after.last_deal
    assert result is not None
    for side, (before, points) in enumerate(zip(result.scores_before, result.points, strict=True)):
        reasons = [f"{name} {value}" for name, value in point_sources(result, marriages, side)]
        if side in result.porvoo:
            sum_ = f"no trick, so from {before} to Porvoo: 0"
        elif points == 0:
            sum_ = f"no points, and still {before}"
        else:
            sum_ = f"{', '.join(reasons)}; {before} + {points} = {before + points}"
            sum_ += f", past {s.GOAL}, so down to {s.FALLBACK}" * (before + points > s.GOAL)
        yield f"{side_name(after.rules, side).capitalize()}: {sum_}."
    if result.cards is None:
        yield f"Cards are tied, so the carry is now {after.carry}."


def _deal_lines(game: Game, actions: list[int]) -> Iterator[str]:
    rules = game.rules
    for seat in range(rules.players):
        yield f"Seat {seat}  {hand_text(game.hand(seat))}"
    if game.widow:
        yield f"Widow   {hand_text(game.widow)}"
    yield ""
    for action in actions:
        before = game.clone()
        game.apply(action)
        if action >= CARDS:
            yield f"    {_spoken(before, game, action)}"
        elif before.phase == "discard":
            if game.phase != "discard":
                yield f"    Seat {before.turn} takes the widow and discards {hand_text(game.discards)}."
        elif len(before.trick) == rules.players - 1:
            (leader, lead), *others = before.trick
            follows = " ".join(action_text(card) for card in [*(card for _, card in others), action])
            winner = before.turn if action in before.heading else before.winning
            trick = f"Seat {leader} leads {action_text(lead)}, then {follows}"
            yield f"{len(before.tricks) + 1:>2}. {trick}. Seat {winner} takes it."
    yield ""
    yield from score_lines(game, before.marriages)


def story(record: Record, number: int) -> Iterator[str]:
    """The lines of a match."""
    yield f"Match {number}: {rules_text(record.rules)}"
    if record.agents:
        yield ", ".join(f"seat {seat}: {printable(name)}" for seat, name in enumerate(record.agents)).replace(
            "s", "S", 1
        )
    for count, (game, actions) in enumerate(record.deals(), 1):
        yield ""
        yield f"Deal {count}, dealt by seat {game.dealer}. Scores: {scores_text(game)}."
        yield from (f"  {line}".rstrip() for line in _deal_lines(game, actions))
    yield ""
    yield f"{status_text(game) if game.winners else 'The match is unfinished'}. Scores: {scores_text(game)}."
