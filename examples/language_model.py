"""A language model against `random`: `pip install transformers`, and then `python language_model.py --matches 20`.

For any other model or service, replace `ask`. Stop it at any time, and the same command goes on where it was.
"""

import argparse
import re
from collections.abc import Callable
from functools import cache

import marjapussi_env as mp

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@cache
def chat() -> Callable:
    from transformers import pipeline

    return pipeline("text-generation", MODEL, dtype="float32")


def ask(prompt: str) -> str:
    answers = chat()([{"role": "user", "content": prompt}], max_new_tokens=12, do_sample=False)
    return answers[0]["generated_text"][-1]["content"]


class LanguageModel:
    name = MODEL  # a record file is resumed only by an agent of the same name

    def act(self, view: mp.View) -> int | str:
        if len(view.legal_actions()) == 1:  # a forced move is not worth a call
            return view.legal_actions()[0]
        reply = ask(f"{mp.rules_text(view.rules)}\n\n{view.describe()}\n\nAnswer with one legal move, and no more.")
        all_moves = "|".join(mp.action_text(action, view.rules) for action in range(len(view.action_mask)))
        first_move = re.search(rf"\b({all_moves})\b", reply, re.IGNORECASE)
        return first_move[0] if first_move else reply  # the arena counts a reply that is illegal or unreadable


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", choices=["marjapussi", "huutopussi"], default="marjapussi")
    parser.add_argument("--matches", type=int, default=20)
    parser.add_argument("--max-deals", type=int, default=20)
    parser.add_argument("--record", default="language_model.jsonl")
    options = vars(parser.parse_args())
    rules = mp.HuutopussiRules() if options.pop("game") == "huutopussi" else mp.Rules()
    result = mp.evaluate(LanguageModel(), "random", rules, **options, on_illegal="random", resume=True, progress=print)
    records = list(mp.read_records(options["record"]))[: result.matches]
    turns = [game for record in records for game, _ in record.replay() if record.agents[game.turn] == MODEL]
    replies = sum(len(game.legal_actions()) > 1 for game in turns)
    print(f"{result}\n{result.illegal_moves['a'] / replies:.1%} of the model's {replies:,} replies were illegal.")


if __name__ == "__main__":
    main()
