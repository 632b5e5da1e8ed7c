import errno
import os
import subprocess
import sys

import pytest

from marjapussi_env.support import files


def test_a_killed_writer_leaves_nothing(tmp_path):
    script = "import os, marjapussi_env as mp; mp.write_records('a.jsonl', (os._exit(9) for _ in 'x'))"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 9
    assert not list(tmp_path.iterdir())


def test_a_write_clears_what_was_abandoned_under_its_name_and_nothing_else(tmp_path):
    abandoned, *others = [".a[1].0123abcd.partial", ".a[1].mine.partial", ".a1.0123abcd.partial"]
    for name in (abandoned, *others):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    with files.atomic_file(tmp_path / "a[1]") as file:
        files.write_atomically(tmp_path / "a[1]", "meanwhile")
        file.write(b"last")
    assert {path.name for path in tmp_path.iterdir()} == {"a[1]", *others}
    assert (tmp_path / "a[1]").read_bytes() == b"last"


@pytest.mark.parametrize("writer", [files.atomic_file, files.slow_atomic_file])
def test_a_full_disk_names_the_file_and_another_error_does_not(tmp_path, writer):
    for number, name in [(errno.ENOSPC, str(tmp_path / "a")), (errno.EPIPE, None)]:
        with pytest.raises(OSError, match=os.strerror(number)) as caught, writer(tmp_path / "a"):
            raise OSError(number, os.strerror(number))
        assert caught.value.filename == name
    assert not list(tmp_path.iterdir())


def test_the_longest_name_can_be_written(tmp_path):
    files.write_atomically(tmp_path / ("a" * 255), "text")
    assert (tmp_path / ("a" * 255)).read_bytes() == b"text"


def test_a_write_waits_for_a_reader_as_windows_makes_it(tmp_path, monkeypatch):
    replace, refusals = os.replace, [2]

    def busy(source, target):
        refusals[0] -= 1
        if refusals[0] >= 0:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", busy)
    monkeypatch.setattr(files, "_READER_WAITS", (0, 0, 0))
    files.write_atomically(tmp_path / "a", "first")
    refusals[0] = 100
    with pytest.raises(PermissionError) as caught:
        files.write_atomically(tmp_path / "a", "second")
    assert caught.value.filename == str(tmp_path / "a")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]
