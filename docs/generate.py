"""Rewrites the parts of the docs that come from the code: the API reference and the tables of fields."""

import argparse
import re
from pathlib import Path

import numpy as np
from api_reference import api_page
from PIL import Image

import marjapussi_env as mp
from marjapussi_env.games.marjapussi.kernels.insight_layout import DEAL_INSIGHT, HIDDEN_INSIGHT, SUIT_INSIGHT
from marjapussi_env.games.marjapussi.kernels.layout import HIDDEN_FIELDS, OBSERVATION_FIELDS

DOCS = Path(__file__).parent
SEED = 204  # a deal with a half question, trumps and a small marriage


def layout_table() -> str:
    rows = ["| field | start | shape | maximum | meaning |", "| --- | --- | --- | --- | --- |"]
    for field in OBSERVATION_FIELDS + HIDDEN_FIELDS:
        start, shape = mp.state_layout()[field.name].start, " × ".join(map(str, field.shape))
        meaning = "in `state()` only: " * (field in HIDDEN_FIELDS) + field.meaning
        rows.append(f"| `{field.name}` | {start} | {shape} | {field.high} | {meaning} |")
    return "\n".join(["<!-- layout -->", *rows, "<!-- /layout -->"])


def insight_tables() -> str:
    rows = []
    for name, fields in zip(mp.insight_layout(), (SUIT_INSIGHT, DEAL_INSIGHT, HIDDEN_INSIGHT), strict=True):
        rows += ["", f"| `{name}` | start | shape | meaning |", "| --- | --- | --- | --- |"]
        for field, place in zip(fields, mp.insight_layout()[name].values(), strict=True):
            rows.append(f"| `{field.name}` | {place.start} | {' × '.join(map(str, field.shape))} | {field.meaning} |")
    return "\n".join(["<!-- insight -->", *rows, "", "<!-- /insight -->"])


def rewrite(page: Path, mark: str, text: str) -> None:
    old = page.read_text(encoding="utf-8")
    page.write_text(re.sub(f"<!-- {mark} -->.*<!-- /{mark} -->", text, old, flags=re.DOTALL), encoding="utf-8")


def write_animation(path: Path) -> None:
    game, agent, frames, durations = mp.Game(seed=SEED, scores=[6, 8]), mp.load_agent("heuristic"), [], []
    while True:
        frames.append(Image.fromarray(mp.picture(game.view(0)).rgb_array()))
        durations.append(700 if game.trick else 1400)
        if game.deal_number or game.winners:
            break
        game.apply(agent.act(game.view(game.turn)))
    # One palette for all frames, so that only what moves is stored.
    palette = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::6]])).quantize(
        255, Image.Quantize.FASTOCTREE
    )
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--animation", action="store_true", help="draw images/deal.gif again too")
    arguments = parser.parse_args()
    (DOCS / "api.md").write_text(api_page(), encoding="utf-8")
    rewrite(DOCS / "environment.md", "layout", layout_table())
    rewrite(DOCS / "insight.md", "insight", insight_tables())
    if arguments.animation:
        write_animation(DOCS / "images" / "deal.gif")
