import importlib
import re
import sys

import pytest
from helpers import ROOT


@pytest.mark.parametrize("game", ["marjapussi", "huutopussi"])
def test_it_counts_a_stand_ins_illegal_replies_and_resumes(game, monkeypatch, tmp_path, capsys):
    def ask(prompt):
        prompts.append(prompt)
        first = re.search("Legal moves: ([^,\n]*)", prompt)[1]
        return f"I choose {first.lower()}." if len(prompts) % 4 else "That is a hard one."

    monkeypatch.syspath_prepend(ROOT / "examples")
    example, prompts = importlib.import_module("language_model"), []
    monkeypatch.setattr(example, "ask", ask)
    monkeypatch.setattr(sys, "argv", ["example", "--game", game, "--matches", "2", "--max-deals", "2"])
    monkeypatch.chdir(tmp_path)
    example.main()
    printed, count = capsys.readouterr().out, len(prompts)
    assert f"{count // 4 / count:.1%} of the model's {count} replies were illegal" in printed
    assert prompts[0].startswith(f"The rules of {game.capitalize()}")
    example.main()
    assert (capsys.readouterr().out, len(prompts)) == (printed, count)


def test_it_is_short_and_uses_no_private_name():
    source = (ROOT / "examples" / "language_model.py").read_text(encoding="utf-8")
    assert len(source.splitlines()) < 60
    assert re.findall(r"\._[a-z]|marjapussi_env\.", source) == []
