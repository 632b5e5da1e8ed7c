"""The rows in pickles of `Game`, `View` and `Record`.

A pickle stores its rows' layout, the name and size of each field, in place of a version number. So fields may be moved,
added or made longer without an upgrade step.
"""

from typing import Any

import numpy as np

from ..engine.state import RowLayout, Rows
from .spec import GameSpec


def moved(rows: Rows, stored: RowLayout, wanted: RowLayout) -> Rows:
    """Rows in another layout, copied field by field. A field may have grown, and new words are zero."""
    result, places = np.zeros((*rows.shape[:-1], wanted.size), np.int64), stored.slices()
    for name, place in wanted.slices().items():
        if name in places:
            result[..., place][..., : stored.sizes[name]] = rows[..., places[name]]
    return result


def layout_of(spec: GameSpec) -> dict[str, int]:
    return spec.kernels.ROW.sizes


def loaded_rows(spec: GameSpec, rows: Rows, state: dict[str, Any]) -> Rows:
    """A pickle's rows in today's layout. Before version 0.2.0, a pickle's state did not name its layout."""
    if "layout" not in state:
        return spec.part("old_rows").converted(rows)
    if [*state["layout"].items()] == [*layout_of(spec).items()]:
        return rows
    return moved(rows, RowLayout(**state["layout"]), spec.kernels.ROW)
