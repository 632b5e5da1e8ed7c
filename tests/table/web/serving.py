import http.client
import json
import re
import signal
import subprocess
import sys
from contextlib import closing, contextmanager


class Server:
    def __init__(self, process):
        self.process = process
        first_line = process.stdout.readline()
        address = re.search(r"http://127\.0\.0\.1:(\d+)/", first_line)
        assert address, first_line
        self.url, port = address.group(0, 1)
        self.port = int(port)

    def ask(self, path, body=None, method=None, **headers):
        """The status, and the reply as data if it is JSON."""
        sent = json.dumps(body) if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method or ("GET" if body is None else "POST"), path, sent, named)
            reply = connection.getresponse()
            text = reply.read()
        return reply.status, json.loads(text) if reply.getheader("content-type") == "application/json" else text


@contextmanager
def served(*arguments):
    """The real command. Ctrl-C must stop it without a word."""
    command = [sys.executable, "-m", "marjapussi_env", "serve", "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process:
        try:
            yield Server(process)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[0]
            assert (said, process.returncode) == ("", 0), said
        finally:
            process.kill()


def a_move(state):
    """The first card, or as many as go face down together, or else the first call."""
    choices = state["choices"]
    cards = " ".join(choices["cards"][: choices["pick"] or 1])
    return {"action": cards or choices["calls"][0]["action"], "after": state["after"]}
