"""The stakes in insight: what each way of ending the deal is worth at this score, by the match equity.

Sides are counted from the viewer's, which is 0.
"""

from marjapussi_env.engine.bits import count, has
from marjapussi_env.engine.cards import HALVES, JACKS, MATTIS, card_points, court_points
from marjapussi_env.engine.compiler import kernel
from marjapussi_env.engine.tricks import unmarried

from . import state as s
from .equity import Three, chances_at
from .insight_layout import AIMS, CARDS_POINT, FIRST_TRICK, LAST_TRICK, MARRIAGE
from .insight_layout import IN_DEAL as AT
from .scoring import marriage_points, score_after
from .state import Floats, Row
from .views import known_discards

_SCALE = 4.0  # a deal seldom moves a chance by more than a quarter
_SMALL_WORTH = 0.05  # below it, aims fade to zero
# What all of a deal's endings share: the scores with the marriages so far, the next forehand's side, the points for
# *cards* and for the next marriage, and the sides without a trick.
_Terms = tuple[Three, int, int, int, int]


@kernel
def _haul(row: Row, cards: int) -> float:
    """The size of a haul, in mattis or their like in the variant's counting."""
    if row[s.COUNTING] == s.BY_MATTIS:
        return count(cards & MATTIS) + court_points(cards) / 40
    if row[s.COUNTING] == s.BY_POINTS:
        return card_points(cards) / 12
    return count(cards & MATTIS) + count(cards & (HALVES | JACKS)) / 2


@kernel
def _won(row: Row, seat: int, place: int) -> int:
    return row[s.WON + s.wrap(s.side_of(row, seat) + place, row[s.SIDES])] | (0 if place else known_discards(row, seat))


@kernel
def write_hauls(row: Row, seat: int, out: Floats) -> None:
    """Write how the race for *cards* stands: each side's lead, its rough odds, and what is left to win."""
    sides, total = row[s.SIDES], 0.0
    rest = row[s.DECK] & ~(row[s.WON] | row[s.WON + 1] | row[s.WON + 2] | known_discards(row, seat))
    for place in range(sides):
        own, left = _won(row, seat, place), _won(row, seat, s.wrap(place + 1, sides))
        right = _won(row, seat, s.wrap(place + sides - 1, sides))
        lead = _haul(row, own) - max(_haul(row, left), _haul(row, right))
        out[AT.haul_leads + place] = lead / 2
        out[AT.court_leads + place] = (court_points(own) - max(court_points(left), court_points(right))) / 12
        reach = max(lead + _haul(row, rest), 0.0) + 1e-3  # by how much it could still win
        out[AT.cards_odds + place] = reach * reach * reach
        total += out[AT.cards_odds + place]
    for place in range(sides):
        out[AT.cards_odds + place] /= total
    for index, cards in enumerate((row[s.TRICK], rest & ~row[s.TRICK])):
        out[AT.to_win + 2 * index] = count(cards & MATTIS) / 2
        out[AT.to_win + 2 * index + 1] = court_points(cards) / 12


@kernel
def _score(row: Row, seat: int, place: int, with_marriages: bool) -> int:
    if place >= row[s.SIDES]:
        return 0
    side = s.wrap(s.side_of(row, seat) + place, row[s.SIDES])
    return row[s.SCORES + side] + (marriage_points(row, side) if with_marriages else 0)


@kernel
def _scores(row: Row, seat: int, with_marriages: bool) -> Three:
    own, left = _score(row, seat, 0, with_marriages), _score(row, seat, 1, with_marriages)
    return own, left, _score(row, seat, 2, with_marriages)


@kernel
def _after(totals: Three, last: int, cards: int, prize: int, marrying: int, dowry: int, porvoo: int) -> Three:
    """The scores after a deal, from the sides that take the last trick, win *cards*, marry next and go to Porvoo.

    `prize` is the points for *cards*, and `dowry` those for the next marriage.
    """
    return (
        score_after(totals[0] + (last == 0) + prize * (cards == 0) + dowry * (marrying == 0)) * (porvoo != 0),
        score_after(totals[1] + (last == 1) + prize * (cards == 1) + dowry * (marrying == 1)) * (porvoo != 1),
        score_after(totals[2] + (last == 2) + prize * (cards == 2) + dowry * (marrying == 2)) * (porvoo != 2),
    )


@kernel
def _share(side: int, holder: int, sides: int) -> float:
    """An outcome's weight in the difference between `side` winning a prize and, on average, another side doing so."""
    return 1.0 if side == holder else -1.0 / (sides - 1)


@kernel
def _add_ending(equity: Floats, sides: int, terms: _Terms, last: int, cards: int, out: Floats) -> None:
    """Add to the stakes the ending in which side `last` takes the last trick and side `cards` wins *cards*.

    Every side counts as equally likely to take the last trick.
    """
    totals, forehand, prize, dowry, trickless = terms
    odds, stake = out[AT.cards_odds + cards], AT.stakes + s.MAX_SIDES * last + cards
    plain = chances_at(equity, _after(totals, last, cards, prize, s.NOBODY, 0, s.NOBODY), sides, 0, forehand)
    out[stake] = _SCALE * plain[0]
    for side in range(sides):
        wed = chances_at(equity, _after(totals, last, cards, prize, side, dowry, s.NOBODY), sides, 0, forehand)
        out[stake + s.MAX_SIDES * s.MAX_SIDES * (side + 1)] = _SCALE * wed[0]
        chance, worth = _SCALE * plain[side], AT.worth + AIMS * side
        out[AT.outlook + side] += (chance - _SCALE * out[AT.chances + side]) * odds / sides
        out[worth + LAST_TRICK] += chance * odds * _share(side, last, sides)
        out[worth + CARDS_POINT] += chance / sides * _share(side, cards, sides)
        out[worth + MARRIAGE] += (_SCALE * wed[side] - chance) * odds / sides
        if side != last and side != cards and has(trickless, side):
            lost = chances_at(equity, _after(totals, last, cards, prize, s.NOBODY, 0, side), sides, 0, forehand)
            out[worth + FIRST_TRICK] += (chance - _SCALE * lost[side]) / ((sides - 1) * (sides - 1))


@kernel
def _terms(row: Row, seat: int, sides: int) -> _Terms:
    own, trickless = s.side_of(row, seat), 0
    for side in range(sides):
        trickless |= (row[s.WON + s.wrap(own + side, sides)] == 0) << side
    forehand = s.relative(s.side_of(row, s.left_of(row, row[s.FOREHAND])), own, sides)
    dowry = 0 if unmarried(row) == 0 else 1 if row[s.TRUMPS] else 2
    return _scores(row, seat, True), forehand, 1 + row[s.CARRY], dowry, trickless


@kernel
def _write_stakes(row: Row, seat: int, equity: Floats, sides: int, out: Floats) -> None:
    forehand = s.relative(s.side_of(row, row[s.FOREHAND]), s.side_of(row, seat), sides)
    before = chances_at(equity, _scores(row, seat, False), sides, row[s.CARRY], forehand)
    for side in range(sides):
        out[AT.chances + side] = before[side]
    if row[s.PHASE] == s.OVER:
        return
    terms = _terms(row, seat, sides)
    for last in range(sides):
        for cards in range(sides):
            _add_ending(equity, sides, terms, last, cards, out)
    for side in range(sides):
        worth = AT.worth + AIMS * side
        size = _SMALL_WORTH + abs(out[worth + LAST_TRICK]) + abs(out[worth + CARDS_POINT]) + abs(out[worth + MARRIAGE])
        for aim in range(AIMS):
            out[AT.aims + AIMS * side + aim] = out[worth + aim] / (size + abs(out[worth + aim]) * (aim == FIRST_TRICK))
    expected = _SCALE * before[0] + out[AT.outlook]
    for marrying in range(sides + 1):
        for last in range(sides):
            for cards in range(sides):
                out[AT.stakes + s.MAX_SIDES * (s.MAX_SIDES * marrying + last) + cards] -= expected


@kernel
def write_stakes(row: Row, seat: int, equity: Floats, out: Floats) -> None:
    """Write the stakes. Call `write_hauls` first. Changes in a chance are multiplied by `_SCALE`."""
    if row[s.SIDES] == 2:  # as a constant, it lets the compiler unroll the loops
        _write_stakes(row, seat, equity, 2, out)
    else:
        _write_stakes(row, seat, equity, row[s.SIDES], out)
