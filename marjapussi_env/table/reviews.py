"""A match under review in the browser."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from ..engine.cards import ACTIONS, CARDS
from ..game.game import Game
from ..game.notation import action_text
from ..game.records import Record
from ..game.rows import row_of, views_of
from ..support.checks import whole_number
from . import words
from .limits import MAX_ANALYSIS_SECONDS
from .scenes import Scene, scene
from .session import advance

if TYPE_CHECKING:
    from ..agents.model import ModelAgent


def _texts(game: Game, seat: int | None) -> Scene:
    """The `position` has the hands that are shown. Advice is for one seat's `view`: with open cards, the mover's."""
    view = game.view(game.turn if seat is None else seat).position()
    return {"position": game.position() if seat is None else view, "view": view}


class Review:
    def __init__(self, record: Record, model: "ModelAgent") -> None:
        self.record, self.deals, self.model = record, list(record.deals()), model
        self.analyses: dict[int, list[Scene]] = {}
        self.seconds_left: float = MAX_ANALYSIS_SECONDS

    def deal_index(self, number: object) -> int:
        return whole_number("the deal", number, 1, len(self.deals)) - 1

    def _positions(self, index: int) -> list[Game]:
        """Before each move, and then the finished deal."""
        start, actions = self.deals[index]
        game = start.clone()
        return [start, *(advance(game, action)[0].game for action in actions)]

    def _chances(self, index: int) -> list[list[list[float]]]:
        """For each position and each seat's view of it, each side's chance."""
        start, actions = self.deals[index]
        players, games = start.rules.players, [start.clone()]
        for action in actions:
            games.append(games[-1].clone())
            games[-1].apply(action)
        rows = np.stack([row_of(game) for game in games])
        views = views_of(rows.repeat(players, axis=0), np.tile(np.arange(players), len(rows)))
        return self.model.win_chances(views).reshape(len(rows), players, -1).astype(float).round(3).tolist()

    def summary(self) -> Scene:
        rules = self.record.rules
        return {
            "rules": asdict(rules),
            "agents": self.record.agents,
            "seats": words.seat_names(rules, None),
            "sides": words.side_names(rules, None),
            "model": self.model.name,
            "calls": {action_text(action): words.call_name(action) for action in range(CARDS, ACTIONS)},
            "chances": [self._chances(index) for index in range(len(self.deals))],
        }

    def scenes(self, number: int, seat: int | None) -> list[Scene]:
        """Each with the move that comes `next`, unless that is a discard which the seat could not see."""
        index = self.deal_index(number)
        games, found = self._positions(index), []
        for game, action, after in zip(games, [*self.deals[index][1], None], [*games[1:], None], strict=True):
            hidden = game.phase == "discard" and seat not in (None, game.turn)
            move = None if action is None or hidden else action_text(action)
            said = words.speech(after, action) if after and action and action >= CARDS else None
            found.append({**scene(game, seat, None), "next": move, "said": said, **_texts(game, seat)})
        return found
