"""The names on the framework pages stay."""

import pytest
from compat import pinned_names as names
from compat.pinned_play import RELEASES, read_json


@pytest.mark.parametrize("framework", names.FRAMEWORK_NAMES)
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_names_and_signatures_stay(release, framework):
    every = read_json(release / "framework_names.json")
    pinned = {path: words for path, words in every.items() if path.startswith(f"{framework}.")}
    assert pinned
    assert names.name_breaks(pinned, names.framework_subjects(framework)) == []
