"""Rewrites the parts of the docs that come from the code: the API reference and the tables of fields."""

import argparse
from pathlib import Path

import numpy as np
from api_reference import api_page
from PIL import Image

import marjapussi_env as mp
from marjapussi_env.engine.layout import Field, starts_of
from marjapussi_env.game.spec import GameSpec, all_specs

DOCS = Path(__file__).parent
SEED = 204  # a deal with a half question, trumps and a small marriage


def shape_text(field: Field) -> str:
    return " × ".join(map(str, field.shape))


def layout_table(spec: GameSpec) -> list[str]:
    rows = ["| field | start | shape | maximum | meaning |", "| --- | --- | --- | --- | --- |"]
    starts = starts_of(spec.observation + spec.hidden_cards)
    for field in spec.observation + spec.hidden_cards:
        meaning = f"in `state()` only: {field.meaning}" if field in spec.hidden_cards else field.meaning
        rows.append(f"| `{field.name}` | {starts[field.name]} | {shape_text(field)} | {field.high} | {meaning} |")
    return rows


def insight_tables(spec: GameSpec) -> list[str]:
    rows = []
    for name, fields in spec.part("insight").LAYOUTS.items():
        rows += ["", f"| `{name}` | start | shape | meaning |", "| --- | --- | --- | --- |"]
        starts = starts_of(fields)
        rows += [f"| `{each.name}` | {starts[each.name]} | {shape_text(each)} | {each.meaning} |" for each in fields]
    return [*rows, ""]


def with_rows(page: str, mark: str, rows: list[str]) -> str:
    """The page with these rows between its comments `<!-- mark -->` and `<!-- /mark -->`."""
    opening, closing = f"<!-- {mark} -->", f"<!-- /{mark} -->"
    return "\n".join([page[: page.index(opening)] + opening, *rows, page[page.index(closing) :]])


def generated_pages() -> dict[Path, str]:
    """The text that each page with a generated part should have."""
    pages = {DOCS / "api.md": api_page()}
    for spec in all_specs():
        path = DOCS / "games" / f"{spec.name}.md"
        pages[path] = with_rows(path.read_text(encoding="utf-8"), "layout", layout_table(spec))
        pages[path] = with_rows(pages[path], "insight", insight_tables(spec))
    return pages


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
    for path, text in generated_pages().items():
        path.write_text(text, encoding="utf-8")
    if arguments.animation:
        write_animation(DOCS / "images" / "deal.gif")
