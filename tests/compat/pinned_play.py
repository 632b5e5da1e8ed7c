"""What a release plays: its deals, observations, rewards and moves. Only the public interface is used."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

import gymnasium
import numpy as np

import marjapussi_env as mp

ROOT = Path(__file__).parents[2]
RELEASES = sorted((ROOT / "tests" / "data").glob("release*"))
OWN_NETWORK = "pinned_network:Net"
FIRST_CALL = 36  # the actions from here on declare, ask or answer
PLAYTHROUGHS = {
    "4p": (mp.Rules(4), 1, {}),
    "3p": (mp.Rules(3), 2, {}),
    "4p_28_points": (mp.Rules(4, 28, "points", must_trump=False), 3, {"scores": [8, 10], "carry": 2}),
    "4p_32_simple": (mp.Rules(4, 32, "simple", ace_spade_lead=True), 4, {"scores": [11, 9]}),
    "3p_32_points": (mp.Rules(3, 32, "points", ace_spade_lead=True), 5, {"scores": [10, 7, 11], "forehand": 1}),
    "3p_28_simple": (mp.Rules(3, 28, "simple", must_trump=False), 6, {"scores": [9, 11, 10], "carry": 1}),
}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def pinned_playthroughs():
    """The file of each playthrough, which the first release to have it wrote."""
    return {path.stem: path for release in RELEASES for path in release.glob("playthroughs/*.txt")}


def command(*arguments):
    """What the command line prints, when it is run away from the source."""
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "marjapussi_env", *map(str, arguments)]
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent)}  # for OWN_NETWORK
        done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def digest(*arrays):
    """Of the types, shapes and values. The arrays hold whole numbers and simple fractions, the same on any CPU."""
    described = [(str(array.dtype), array.shape, (array + 0).tolist()) for array in map(np.asarray, arrays)]
    return hashlib.sha256(repr(described).encode()).hexdigest()[:8]


def texts(actions):
    return " ".join(mp.action_text(action).replace(" ", "_") for action in actions)


def scripted(legal, number):
    """The move to make at a step. It needs no agent or generator, and favours declarations and questions."""
    luck = zlib.crc32(str(number).encode())
    calls = [action for action in legal if action >= FIRST_CALL]
    choices = calls if calls and luck % 5 else legal
    return int(choices[luck // 5 % len(choices)])


def scripted_batch(masks, number):
    return np.array([scripted(np.flatnonzero(mask).tolist(), (number, row)) for row, mask in enumerate(masks)])


def playthrough(name):
    """A match of at most four deals in the AEC environment, as text."""
    rules, seed, setup = PLAYTHROUGHS[name]
    env = mp.env(rules, history=True, reward="points", max_deals=4)
    env.reset(seed=seed, options=setup)
    lines = [f"# {name}, seed {seed}, set-up {setup}"]
    lines.append("# seat, phase: move | legal actions | observation and mask/history, by seat | state")

    def seen():
        views = [env.observe(agent) for agent in env.possible_agents]
        for view in views if any(env.truncations.values()) else ():
            view["action_mask"][:] = 0  # the pins predate masks after a truncation, which tests/envs checks
        seats = [f"{digest(view['observation'], view['action_mask'])}/{digest(view['history'])}" for view in views]
        return f"{' '.join(seats)} | {digest(env.state())}"

    shown_deal = None
    while not any(env.terminations.values()) and not any(env.truncations.values()):
        game = env.unwrapped.game
        if game.deal_number != shown_deal:
            shown_deal = game.deal_number
            lines.append(f"\ndeal {shown_deal}: scores {game.scores}, carry {game.carry}, forehand {game.forehand}")
            lines += [f"  seat {seat}: {texts(game.dealt(seat))}" for seat in range(rules.players)]
        legal = game.legal_actions()
        action = scripted(legal, (seed, len(lines)))
        lines.append(f"{game.turn}, {game.phase}: {texts([action])} | {texts(legal)} | {seen()}")
        env.step(action)
        if any(env.rewards.values()):
            lines.append(f"rewards {[float(reward) + 0 for reward in env.rewards.values()]}")
    game = env.unwrapped.game
    return "\n".join([*lines, f"\nend: scores {game.scores}, winners {list(game.winners)} | {seen()}\n"])


def seeded_environments(players):
    """Digests of the batched and the one-seat environments, over enough steps to restart some episodes."""
    batch = mp.BatchEnv(mp.Rules(players), 4, seed=7, skip_forced=True, max_deals=2)
    step, batched = batch.reset(), []
    for number in range(120):
        step = batch.step(scripted_batch(step.action_mask, number))
        states = [batch.state(seat) for seat in range(players)]
        ends = step.terminated, step.truncated, step.deal_ended
        batched.append(digest(step.observation, step.action_mask, step.seat, step.rewards, step.scores, *ends, *states))

    options = {"players": players, "opponents": "heuristic", "episode": "deal"}
    single = gymnasium.make("marjapussi/Marjapussi-v0", **options)
    seen, alone = single.reset(seed=7)[0], []
    for number in range(40):
        seen, reward, *ends, _ = single.step(scripted(np.flatnonzero(seen["action_mask"]).tolist(), number))
        alone.append(digest(seen["observation"], reward, ends))
        if any(ends):
            seen = single.reset()[0]

    vector = gymnasium.make_vec("marjapussi/Marjapussi-v0", 4, **options)
    seen, together = vector.reset(seed=7)[0], []
    for number in range(40):
        masks = seen["action_mask"]
        seen, *results, _ = vector.step(scripted_batch(masks | ~masks.any(axis=1, keepdims=True), number))
        together.append(digest(seen["observation"], *results))
    steps = {"batch": batched, "single": alone, "vector": together}
    return {name: hashlib.sha256("".join(digests).encode()).hexdigest()[:16] for name, digests in steps.items()}


def baseline_moves(name, players):
    """Two deals with the baseline in every seat."""
    rules = mp.Rules(players)
    game, agent, moves = mp.Game(rules, seed=11), mp.load_agent(name, rules, seed=3), []
    while game.deal_number < 2 and not game.winners:
        moves.append(agent.act(game.view(game.turn)))
        game.apply(moves[-1])
    return texts(moves)


def model_choices(name, players, margin=0.0):
    """A model's move, its probability and the winning chances, at each choice of a scripted game.

    The last bits of a network's output depend on the CPU. So its moves do not steer the game, and a pin holds only
    those that lead by `margin`.
    """
    rules = mp.Rules(players)
    game, agent, choices = mp.Game(rules, seed=12), mp.load_agent(name, rules), {}
    for number in range(100):
        view = game.view(game.turn)
        second, first = np.sort(agent.probabilities(view.as_batch())[0])[-2:].tolist()
        if len(view.legal_actions()) > 1 and first - second >= margin:
            figures = [first, *agent.win_chances(view.as_batch())[0].tolist()]
            choices[str(number)] = [texts([agent.act(view)]), *(round(figure, 5) for figure in figures)]
        game.apply(scripted(view.legal_actions(), number))
    return choices


def policy_choices(spec):
    """A policy's probability of each legal move, along a scripted deal."""
    game, agent, choices = mp.Game(seed=15), mp.load_agent(spec), {}
    for number in range(12):
        legal = game.legal_actions()
        probabilities = agent.probabilities(game.view(game.turn).as_batch())[0, legal]
        choices[str(number)] = [round(each, 5) for each in probabilities.tolist()]
        game.apply(scripted(legal, number))
    return choices


def replayed(record):
    trajectory = record.trajectory()
    return [list(record.scores), digest(trajectory.observation, trajectory.action, trajectory.deal_reward)]


def some_positions():
    """Games and views as text, from a match's first two deals at each table size."""
    for players in (4, 3):
        game = mp.Game(mp.Rules(players, deck=32), seed=16)
        for number in range(60):
            if number % 18 == 5:
                yield from (game.position(), game.view(number % players).position())
            game.apply(scripted(game.legal_actions(), number))


def read_back(text):
    view = mp.View.from_position(text)
    return digest(view.observation, view.action_mask, view.history)


def evaluation(players):
    arguments = ["heuristic", "random", "--players", players, "--matches", 36, "--seed", 5, "--max-deals", 6]
    printed = json.loads(command("eval", *arguments, "--workers", 1, "--json"))
    del printed["version"]
    return printed


def things_to_pickle(players):
    rules = mp.Rules(players, deck=32, counting="points")
    game = mp.Game(rules, seed=13)
    opening, moves = game.clone(), []
    while game.deal_number < 1 or len(game.moves) < 10:
        moves.append(scripted(game.legal_actions(), len(moves)))
        game.apply(moves[-1])
    record = mp.Record(opening, moves, [f"agent {seat}" for seat in range(players)])
    return {"rules": rules, "game": game, "view": game.view(game.turn), "record": record}


def played_on(things):
    """What comes of using each pickled thing."""

    def play(game):
        moves = []
        while len(moves) < 60 and not game.winners:
            moves.append(scripted(game.legal_actions(), len(moves)))
            game.apply(moves[-1])
        return [texts(moves), list(game.scores), digest(game.view(0).observation)]

    view, record = things["view"], things["record"]
    trajectory = record.trajectory()
    return {
        "rules": play(mp.Game(things["rules"], seed=1)),
        "game": play(things["game"]),
        "view": [texts(view.hand), digest(view.observation, view.action_mask, view.history), play(view.sample(1))],
        "record": [list(record.agents), list(record.scores), digest(trajectory.observation, trajectory.action)],
    }
