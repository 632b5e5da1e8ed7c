"""A record under review in the browser."""

import io
from dataclasses import asdict

import numpy as np

from ..game.game import Game
from ..game.notation import action_text
from ..game.record_files import match_lines, parse_line
from ..game.rows import row_of, views_of
from ..support.checks import InputError, whole_number
from ..support.files import as_text
from . import words
from .limits import MAX_ANALYSIS_SECONDS, MAX_REVIEW_DEALS
from .roster import Roster
from .scenes import Scene, scene
from .session import advance


class Review:
    def __init__(self, roster: Roster, upload: bytes, match: int) -> None:
        lines = list(match_lines(as_text(io.BufferedReader(io.BytesIO(upload)))))
        if not 1 <= match <= len(lines):
            raise InputError(f"the file has no match {match}; it holds {len(lines)}")
        number, line = lines[match - 1]
        # Counted in the text, so that a huge match is refused before it is played through.
        if line.count('"hands"') > MAX_REVIEW_DEALS:
            raise InputError(f"a review takes at most {MAX_REVIEW_DEALS} deals; use marjapussi analyze for more")
        self.record = parse_line(line, f"line {number}")
        self.deals, self._place = list(self.record.deals()), {"match": match, "matches": len(lines)}
        self.model = roster.models[self.record.rules.players]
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
            **self._place,
            "rules": asdict(rules),
            "agents": self.record.agents,
            "seats": words.seat_names(rules, None),
            "sides": words.side_names(rules, None),
            "model": self.model.name,
            "chances": [self._chances(index) for index in range(len(self.deals))],
        }

    def scenes(self, number: int, seat: int | None) -> list[Scene]:
        """Each with the move that comes `next`, unless that is a discard which the seat could not see."""
        index = self.deal_index(number)
        games, found = self._positions(index), []
        for game, action in zip(games, [*self.deals[index][1], None], strict=True):
            hidden = game.phase == "discard" and seat not in (None, game.turn)
            move = None if action is None or hidden else action_text(action)
            found.append({**scene(game, seat, None), "next": move})
        return found
