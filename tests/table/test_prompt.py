import builtins
import re

import pytest

import marjapussi_env as mp


def typing(monkeypatch, capsys, lines, then):
    """A person who types some lines, and then always the first listed move, or else raises `then`."""
    screen, lines = [], list(lines)

    def answer(prompt):
        screen.append(capsys.readouterr().out)
        if lines:
            return lines.pop(0)
        if then:
            raise then
        task, moves = re.findall(r"(?s)Your hand:(.*?)Moves: (.*?)\n(?!  )", "".join(screen))[-1]
        due = re.search(r"Pick (\d)", task)
        return " ".join(re.split(r",\s+", moves)[: int(due[1]) if due else 1]).lower()

    monkeypatch.setattr(builtins, "input", answer)
    return screen


def test_play_explains_mistakes_gives_hints_and_saves_the_match(players, marjapussi, monkeypatch, capsys):
    screen = typing(monkeypatch, capsys, ["11H\x1b", "yes", "hint"], None)
    result = marjapussi("play", "heuristic", "--players", players, "--seat", 1, "--seed", 3, "--record", "mine.jsonl")
    assert "is not an action" in screen[1]
    assert "\x1b" not in screen[1]
    assert "no question has been asked" in screen[2]
    assert re.search(r"chance of winning the match at \d+%", screen[3])
    assert result.status == 0
    assert re.search("won the match|shared the win", result.out)
    (record,) = mp.read_records("mine.jsonl")
    assert record.winners
    assert record.agents[:2] == ("heuristic", "human")
    assert "exists already" in marjapussi("play", "--record", "mine.jsonl").err


@pytest.mark.parametrize("variant", [("--players", 3), ("--players", 4), ("--style", "german")], ids=str)
def test_huutopussi_takes_a_bare_number_as_a_bid_and_face_down_cards_on_one_line(
    variant, marjapussi, monkeypatch, capsys
):
    screen = typing(monkeypatch, capsys, ["hint", "421", "420", "hint", "quit now", ""], None)
    result = marjapussi("play", "heuristic", "--game", "huutopussi", *variant, "--seed", 3, "--record", "mine.jsonl")
    assert re.search(r"Moves: pass, bid \d+ to bid 420\n", screen[0])
    assert 0 < screen[1].count("%") <= 10
    assert "is not an action" in screen[2]
    assert "Winning bid: 420 by You" in screen[3]
    assert len(screen[4].splitlines()[0].split()) == int(re.search(r"Pick (\d)", screen[3])[1])
    assert "is not a list of cards" in screen[5]
    assert screen[6].startswith("Choose from")
    assert "lost the contract of 420" in "".join(screen)
    assert "won the match" in result.out
    assert next(mp.read_records("mine.jsonl")).winners


def test_play_explains_the_variant_that_is_played(marjapussi, monkeypatch, capsys):
    screen = typing(monkeypatch, capsys, ["rules", "quit"], None)
    marjapussi("play", "random", "--players", 3, "--deck", 28, "--counting", "simple", "--no-must-trump")
    assert "28 cards, simple points, no duty to trump" in " ".join(screen[0].split())
    assert all(text in " ".join(screen[1].split()) for text in ("J, 9, 8, so", "need not trump"))
    assert "partner" not in screen[1]


@pytest.mark.parametrize(("lines", "then"), [([], EOFError), ([], KeyboardInterrupt), (["quit"], None)])
def test_play_can_be_left_cleanly(lines, then, marjapussi, monkeypatch, capsys):
    typing(monkeypatch, capsys, lines, then)
    result = marjapussi("play", "random")
    assert (result.status, result.out.strip(), result.err) == (0, "You leave the table.", "")
