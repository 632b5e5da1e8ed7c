"""Huutopussi: Marjapussi with an auction, an exchange of cards, and a contract to make."""

from marjapussi_env.game.notation import MARRIAGE_TALK, Notation
from marjapussi_env.game.position import add_fields
from marjapussi_env.game.spec import GameSpec

from . import kernels, opening
from .deals import HuutopussiDeals
from .fields import FIELDS
from .kernels.layout import HIDDEN_FIELDS, OBSERVATION_FIELDS, OBSERVATION_VERSION
from .kernels.state import HIGHEST_BID, LOWEST_BID, STEP
from .refusals import why_illegal
from .rules import HuutopussiRules
from .stories import seat_story

_BIDS = [f"bid {points}" for points in range(LOWEST_BID, HIGHEST_BID + 1, STEP)]

SPEC = GameSpec(
    name=HuutopussiRules.game,
    rules=HuutopussiRules,
    kernels=kernels,
    notation=Notation(
        [*MARRIAGE_TALK, "pass", *_BIDS],
        "pass, bid 60 to bid 420 in steps of 5, marry H, ask whole, ask half H, yes or no",
    ),
    phases=(
        *("bid", "give", "return", "discard", "raise"),
        *("lead", "follow", "declare", "answer whole", "answer half", "after yes", "over"),
    ),
    face_down_phases=("give", "return", "discard"),
    observation=OBSERVATION_FIELDS,
    observation_version=OBSERVATION_VERSION,
    hidden_cards=HIDDEN_FIELDS,
    scores_have_floor=False,
    opening=opening,
    fields=FIELDS,
    deals=HuutopussiDeals,
    why_illegal=why_illegal,
    seat_story=seat_story,
)
add_fields(SPEC)
