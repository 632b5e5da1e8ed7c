import re

import pytest

import marjapussi_env as mp
from marjapussi_env.game.spec import all_specs
from marjapussi_env.render.rulebook import rule_sections

VARIANTS = [rules for spec in all_specs() for players in (4, 3) for rules in spec.rules.variants(players)]


def test_every_variant_has_a_text_of_its_own():
    assert len({mp.rules_text(rules) for rules in VARIANTS}) == len(VARIANTS)
    assert mp.rules_text() == mp.rules_text(mp.Rules())
    with pytest.raises(mp.InputError, match="rules must be"):
        mp.rules_text("huutopussi")


def test_the_text_agrees_with_the_game():
    for rules in VARIANTS:
        text, game = mp.rules_text(rules), mp.Game(rules)
        assert f"is dealt {len(game.hand(0))} cards" in text
        assert not game.widow or re.search(f"widow is {len(game.widow)} card|{len(game.widow)} left over", text)
        assert ("widow" in text, "partner" in text, " ask" in text) == (bool(game.widow), *[rules.players == 4] * 2)
        cards = sorted({*game.widow, *(card for seat in range(rules.players) for card in game.hand(seat))})
        ranks = [mp.action_text(card, rules)[:-1] for card in reversed(cards[: len(cards) // 4])]
        assert f"each suit is {', '.join(ranks)}, so" in text
        for example in re.findall(r'"(.*?)"', text.partition("Writing moves")[2]):
            assert mp.action_text(mp.action_id(example, rules), rules) == example
        if game.phase == "bid":
            lowest, *_, highest = (mp.action_text(bid, rules).split()[1] for bid in game.legal_actions()[1:])
            assert f"from {lowest} to {highest}" in text


def test_the_sections_are_plain_paragraphs_without_seat_numbers():
    for rules in VARIANTS:
        paragraphs = [each for section in rule_sections(rules) for each in section.paragraphs]
        assert [each for each in paragraphs if not re.fullmatch(r"[A-Z][ -~]*\.", each) or "seat" in each] == []
