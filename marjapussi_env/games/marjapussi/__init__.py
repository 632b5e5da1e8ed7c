"""Marjapussi: the ace-ten game in which a side must land on exactly 12 points."""

from marjapussi_env.game.position import add_fields
from marjapussi_env.game.spec import GameSpec

from . import kernels, opening
from .deals import MarjapussiDeals
from .fields import FIELDS
from .kernels.layout import HIDDEN_FIELDS, OBSERVATION_FIELDS, OBSERVATION_VERSION
from .notation import NOTATION
from .refusals import why_illegal
from .rules import Rules
from .stories import seat_story

SPEC = GameSpec(
    name=Rules.game,
    rules=Rules,
    kernels=kernels,
    notation=NOTATION,
    phases=("lead", "follow", "discard", "declare", "answer whole", "after no", "answer half", "over"),
    face_down_phases=("discard",),
    observation=OBSERVATION_FIELDS,
    observation_version=OBSERVATION_VERSION,
    hidden_cards=HIDDEN_FIELDS,
    scores_have_floor=True,
    opening=opening,
    fields=FIELDS,
    deals=MarjapussiDeals,
    why_illegal=why_illegal,
    seat_story=seat_story,
)
add_fields(SPEC)
