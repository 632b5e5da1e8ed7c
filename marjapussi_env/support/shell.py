"""Commands that we print for users to paste."""

import re
import shlex
import sys


def command_line(*words: object) -> str:
    """The words as one command line, quoted for this platform's shell."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    # cmd.exe keeps single quotes, and `subprocess.list2cmdline` leaves & and ^ bare. No path there has a double quote.
    return " ".join(word if re.fullmatch(r"[\w\\/.:-]+", word) else f'"{word}"' for word in map(str, words))
