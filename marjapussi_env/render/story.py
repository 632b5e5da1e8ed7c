"""A record, as a person would tell it."""

from collections.abc import Iterator

from ..engine.cards import CARDS
from ..game.game import Game
from ..game.notation import CARD_TEXTS, cards_text
from ..game.records import Record
from .text import hand_text, printable, scores_text, status_text, variant_text


def _trick_line(before: Game, last_card: int) -> str:
    (leader, lead), *others = before.trick
    follows = cards_text([*(card for _, card in others), last_card])
    winner = before.turn if last_card in before.heading else before.winning
    trick = f"Seat {leader} leads {CARD_TEXTS[lead]}, then {follows}"
    return f"{len(before.tricks) + 1:>2}. {trick}. Seat {winner} takes it."


def _deal_lines(game: Game, actions: list[int]) -> Iterator[str]:
    rules, words = game.rules, game.spec.part("words")
    for seat in range(rules.players):
        yield f"Seat {seat}  {hand_text(game.hand(seat))}"
    if game.widow:
        yield f"Widow   {hand_text(game.widow)}"
    yield ""
    for action in actions:
        before = game.clone()
        game.apply(action)
        if action >= CARDS or before.phase in game.spec.face_down_phases:
            yield from (f"    {line}" for line in words.told(before, game, action))
        elif len(before.trick) == rules.players - 1:
            yield _trick_line(before, action)
    yield ""
    yield from words.score_lines(before, game)


def story(record: Record, number: int) -> Iterator[str]:
    """The lines that tell a match: each deal's hands, moves and scoring. `number` is for the heading."""
    yield f"Match {number}: {variant_text(record.rules)}"
    if record.agents:
        seats = ", ".join(f"seat {seat}: {printable(name)}" for seat, name in enumerate(record.agents))
        yield f"S{seats[1:]}"
    for game, actions in record.deals():
        yield ""
        yield f"Deal {game.deal_number + 1}, dealt by seat {game.dealer}. Scores: {scores_text(game)}."
        yield from (f"  {line}".rstrip() for line in _deal_lines(game, actions))
    yield ""
    yield f"{status_text(game) if game.winners else 'The match is unfinished'}. Scores: {scores_text(game)}."
