import errno
import os
import subprocess
import sys

import pytest

from marjapussi_env.support import files
from marjapussi_env.support.checks import InputError


def test_a_killed_writer_leaves_nothing(tmp_path):
    script = "import os, marjapussi_env as mp; mp.write_records('a.jsonl', (os._exit(9) for _ in 'x'))"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 9
    assert not list(tmp_path.iterdir())


def test_two_writes_at_once_leave_the_later_one_whole(tmp_path):
    with files.atomic_file(tmp_path / "a") as file:
        files.write_atomically(tmp_path / "a", "meanwhile")
        file.write(b"last")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"last"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
@pytest.mark.parametrize("alias", ["a", "folder/../a", "link", "here/a", "hard"])
def test_an_output_may_not_land_on_an_input_or_another_output(tmp_path, alias):
    path, other = tmp_path / "a", tmp_path / alias
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("a")
    (tmp_path / "here").symlink_to(".")
    if alias != "hard":
        with pytest.raises(InputError, match="other output"):
            files.check_outputs([path, None, other])
    path.write_bytes(b"data")
    (tmp_path / "hard").hardlink_to(path)
    with pytest.raises(InputError, match="input"):
        files.check_outputs([other], [path])
    files.check_outputs([other, tmp_path / "b"])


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
