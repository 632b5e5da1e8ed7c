import zlib

import pytest

import marjapussi_env as mp

FOUR, THREE, GERMAN = mp.HuutopussiRules(), mp.HuutopussiRules(players=3), mp.HuutopussiRules(style="german")
variants = pytest.mark.parametrize("variant", [FOUR, THREE, GERMAN], ids=["4p", "3p", "german"])
PLAIN = "6C 7C 6D 7D 6H 7H 6S 7S 8S"
# Checksums of the moves that the baselines make. Results against them stay comparable only while these hold.
FROZEN = {
    FOUR: [1995965613, 378314801, 2919218818],
    THREE: [3833362177, 1069993574, 3989354293],
    GERMAN: [2762171422, 400429882, 1433600274],
}


def choice(hand, moves=(), seat=0):
    view = mp.View.from_moves(FOUR, seat, hand, moves)
    return mp.action_text(mp.load_agent("heuristic", FOUR).act(view), FOUR)


def checksum(name, variant, deals):
    moves = []
    for seed in range(deals):
        scores = [seed * 115 % 500, -20 * (seed % 3), 0][: variant.sides]
        game, agent = mp.Game(variant, seed, scores=scores), mp.load_agent(name, variant, seed)
        while game.deal_number == 0 and not game.winners:
            moves.append(agent.act(game.view(game.turn)))
            game.apply(moves[-1])
    return zlib.crc32(bytes(moves))


@variants
def test_the_baselines_moves_never_change(variant):
    found = [checksum(name, variant, deals) for name, deals in (("random", 5), ("heuristic", 60), ("rollout", 3))]
    assert found == FROZEN[variant]


@pytest.mark.parametrize(
    ("hand", "call"),
    [
        (PLAIN, "pass"),
        ("AC 10C 6D 7D 6H 7H 6S 7S 8S", "bid 60"),
        ("AC 10C 6D 7D 6H 7H 6S QS KS", "bid 65"),
        ("AC 10C 6D 7D QH KH 6S 7S 8S", "bid 70"),
    ],
)
def test_the_first_step_shows_the_hand(hand, call):
    assert choice(hand) == call


def test_it_bids_higher_when_its_partner_has_shown_a_marriage():
    hand = "AC 10C 6D 7D 6H 7H 6S 7S 8S"
    assert choice(hand, "bid 70 bid 100", seat=2) == "bid 105"
    assert choice(hand, "bid 60 bid 100", seat=2) == "pass"


def test_it_gives_the_useful_cards():
    moves = ["bid 100", "pass", "pass", "pass"]
    for _ in range(4):
        moves.append(choice("AC 10C 6D 7D QH KH 6S 7S 8S", moves, seat=2))
    assert set(moves[4:]) == {"AC", "10C", "QH", "KH"}


def test_it_raises_only_when_safe_and_cashes_its_marriage():
    moves = "bid 60 pass pass pass AC 10C QH KH 6C 7C 6D 7D"
    assert choice(PLAIN, moves) == "bid 125"  # the two top clubs with their tricks, and hearts
    assert choice(PLAIN, "bid 60 pass pass pass 8C 9C 8D 9D 6C 7C 6D 7D") == "pass"
    assert choice(PLAIN, f"{moves} pass AC 8C 6C 9C") == "marry H"


@variants
def test_the_heuristic_beats_random_makes_most_contracts_and_ends_its_matches(variant):
    assert mp.evaluate("heuristic", "random", variant, 360, workers=1).ci_low > 0.95
    alike = mp.evaluate("heuristic", "heuristic", variant, 300, workers=1)
    assert alike.truncation_rate == 0
    assert 0.6 < alike.a_per_deal.made < 0.9


@variants
def test_rollout_bids_and_exchanges_like_the_heuristic(variant):
    heuristic, rollout = mp.load_agent("heuristic", variant), mp.load_agent("rollout", variant)
    for seed in range(10):
        game = mp.Game(variant, seed)
        while game.phase != "lead":
            action = heuristic.act(game.view(game.turn))
            assert rollout.act(game.view(game.turn)) == action
            game.apply(action)


@pytest.mark.slow
@variants
def test_rollout_beats_the_heuristic(variant):
    result = mp.evaluate("rollout", "heuristic", variant, 300, workers=1)
    assert result.ci_low > result.par
