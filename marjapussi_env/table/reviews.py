"""A match under review in the browser."""

from typing import TYPE_CHECKING

import numpy as np

from ..agents.runner import seat_by_seat
from ..engine.cards import CARDS
from ..game.game import Game, ViewBatch
from ..game.records import Record
from ..support.checks import whole_number
from .game_parts import parts_of
from .limits import MAX_ANALYSIS_SECONDS
from .scenes import Scene, scene, table_facts
from .session import PERSON, advance

if TYPE_CHECKING:
    from ..agents.model import ModelAgent


def _texts(game: Game, seat: int | None) -> Scene:
    """Two position texts: one with the hands that are shown, and the view to advise on (the seat's or the mover's)."""
    view = game.view(game.turn if seat is None else seat).position()
    return {"position": game.position() if seat is None else view, "view": view}


def _latest_move(game: Game, seat: int | None) -> Scene:
    """The move that led to `game`, unless it was hidden from the seat, and the words that went with it."""
    action = game.moves[-1].action
    if seat is not None and game.view(seat).moves[-1].action != action:
        return {"next": None, "said": None}
    said = parts_of(game.rules).speech(game, action) if action >= CARDS else None
    return {"next": game.spec.notation.text(action), "said": said}


class Review:
    """A record, the model that judges it, and the analysis so far."""

    def __init__(self, record: Record, model: "ModelAgent") -> None:
        self.record, self.deals, self.model = record, list(record.deals()), model
        self.first_deal = self.deals[0][0].deal_number + 1
        agents = record.agents or ()
        self.person = agents.index(PERSON) if agents.count(PERSON) == 1 else None  # the seat that is called You
        self.analyses: dict[int, list[Scene]] = {}
        self.seconds_left: float = MAX_ANALYSIS_SECONDS

    def deal_index(self, number: object) -> int:
        """The place in `deals` of the deal with this number. A match that was played on begins with a later one."""
        return (
            whole_number("the deal", number, self.first_deal, self.first_deal + len(self.deals) - 1) - self.first_deal
        )

    def _positions(self, index: int) -> list[Game]:
        """The game before each move of a deal, and then the finished deal."""
        start, actions = self.deals[index]
        game = start.clone()
        return [start, *(advance(game, action)[0] for action in actions)]

    def _chances(self, index: int) -> list[list[list[float]]]:
        """The chances of winning the match through a deal, by position, viewing seat and side."""
        rules, (*games, finished) = self.record.rules, self._positions(index)
        rows, players = np.stack([game.row for game in games]), rules.players
        views = ViewBatch.of_games(rules.spec, rows.repeat(players, axis=0), np.tile(np.arange(players), len(rows)))
        in_play = seat_by_seat(self.model, self.model.win_chances, views)
        # At the score nobody has seen the next hand, so the standings alone decide.
        scored = rules.spec.part("equity").chances(self.model.model.chances, finished.row[None], next_deal=True)
        chances = np.vstack([in_play, scored.repeat(players, axis=0)])
        return chances.reshape(len(rows) + 1, players, -1).astype(float).round(3).tolist()

    def summary(self) -> Scene:
        rules = self.record.rules
        return {
            **table_facts(rules, self.person),
            "agents": self.record.agents,
            "person": self.person,
            "firstDeal": self.first_deal,
            "model": self.model.name,
            "calls": parts_of(rules).CALL_NAMES,
            "chances": [self._chances(index) for index in range(len(self.deals))],
        }

    def scenes(self, number: int, seat: int | None) -> list[Scene]:
        """A scene for each position of a deal, each with the move that comes `next` if the seat can see that."""
        index = self.deal_index(number)
        games = self._positions(index)
        moves = [*(_latest_move(game, seat) for game in games[1:]), {"next": None, "said": None}]
        return [
            {**scene(game, seat, self.person), **move, **_texts(game, seat)}
            for game, move in zip(games, moves, strict=True)
        ]
