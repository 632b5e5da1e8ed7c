"""One person's match against agents."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..agents.runner import AgentRunner, Source
from ..engine.randomness import SESSION_AGENTS_STREAM, derive
from ..game.game import Game
from ..game.played import finished_deal, has_scored
from ..game.records import Record
from ..game.rules import GameRules
from ..support.checks import InputError, seed_key

PERSON = "human"


def advance(game: Game, action: int) -> list[Game]:
    """Make a move, and return the *moments* that a person is shown: copies of the game just after it.

    A deal's last card gives two: the finished deal still on the table, and then the next deal.
    """
    before = game.clone()
    game.apply(action)
    if not has_scored(game, before):
        return [game.clone()]
    finished = finished_deal(before, action)
    return [finished] if game.winners else [finished, game.clone()]


def _still_laying(before: Game, after: Game) -> bool:
    """Whether a card has gone face down, and more must follow it."""
    return after.phase == before.phase and after.phase in after.spec.face_down_phases


class Start(NamedTuple):
    """A place to play on from: a deal's position before its first move, and the moves since."""

    position: str
    actions: list[int]


class Session:
    """A match in which the person has `seat`, and the agents `others` sit from the person's left on.

    Between calls the person is to act, or the match is over.
    """

    def __init__(
        self, rules: GameRules, seat: int, others: Sequence[Source], seed: int | None, start: Start | None = None
    ) -> None:
        key = seed_key(seed)
        self.seat = seat
        self._game = Game.from_position(start.position, key % 2**64) if start else Game(rules, key % 2**64)
        stream = derive(key, SESSION_AGENTS_STREAM)
        self._agents = {
            # Partners share a `draw_key`, so that one member of a mixture holds their side.
            (seat + place) % rules.players: AgentRunner(
                source, derive(stream, place), draw_key=derive(stream, -1 - place % rules.sides)
            )
            for place, source in enumerate(others, 1)
        }
        self.names = [self._agents[each].name if each != seat else PERSON for each in range(rules.players)]
        self._opening, self.actions = self._game.clone(), list(start.actions if start else [])
        for action in self.actions:
            self._game.apply(action)
        self.now = self._game.clone()  # like `_game`, but the match's last deal stays on the table
        self.finished_deals: list[Game] = []
        self.first_moments = [self.now, *self._play([])]

    def move(self, *actions: object) -> list[Game]:
        """Make the person's move and the agents' after it, and return their moments. If one fails, nothing changes.

        Cards that go face down together may be given together, and make one moment.
        """
        return self._play([self._game.spec.notation.id(action) for action in actions])

    def _play(self, own: list[int]) -> list[Game]:
        game, phase = self._game.clone(), self._game.phase
        moments: list[Game] = []
        for action in own:
            if moments and not (game.phase == phase and phase in game.spec.face_down_phases):
                raise InputError(f"it is too soon for {game.spec.notation.text(action)}; make one move at a time")
            moments += advance(game, action)
        while not game.winners and game.turn != self.seat:
            views = game.view(game.turn).as_batch()
            moments += advance(game, int(self._agents[game.turn].choose(views, np.zeros(1, np.int64))[0]))
        self._game = game
        self.actions += [moment.moves[-1].action for moment in moments if moment.moves]
        self.finished_deals += [moment for moment in moments if moment.phase == "over"]
        shown = [moment for before, moment in pairwise([self.now, *moments]) if not _still_laying(before, moment)]
        self.now = moments[-1] if moments else self.now
        return shown or moments[-1:]

    def record(self) -> Record:
        """A record of the finished deals. The deal in play is left out, since its cards are still hidden."""
        if not self.finished_deals:
            raise InputError("no deal is finished yet, so there is nothing to save")
        return Record(self._opening, self.actions, self.names)
