"""PPO self-play on `BatchEnv` in plain torch: a place to start an algorithm of your own.

python examples/train_torch.py --players 4
marjapussi eval examples.train_torch:load,path=torch.safetensors random

For the auction game, add `--game huutopussi` to both.
"""

import torch
import typer
from torch import Tensor, nn
from torch.distributions import Categorical

import marjapussi_env as mp
from marjapussi_env.integrations.weights import load_weights, save_weights

Rules = mp.Rules | mp.HuutopussiRules
MAX_DEALS = {"marjapussi": 200, "huutopussi": 1}  # a new policy would sink ever deeper into debt in Huutopussi
GAMES, HORIZON, MINIBATCH, EPOCHS = 256, 32, 512, 2
LAMBDA, CLIP, ENTROPY, VALUE = 0.9, 0.2, 0.01, 0.25


def build(rules: Rules) -> nn.Module:
    """A network from an observation to a logit for each action, followed by the value for the seat to act."""
    view = mp.Game(rules).view(0)
    inputs, outputs = len(view.observation), len(view.action_mask) + 1
    return nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, outputs))


def judge(network: nn.Module, observations: Tensor, masks: Tensor) -> tuple[Categorical, Tensor]:
    outputs = network(observations.float())
    logits = outputs[:, :-1].float().masked_fill(masks == 0, -1e9)
    return Categorical(logits=logits, validate_args=False), outputs[:, -1]


def seat_returns(seats: Tensor, values: Tensor, rewards: Tensor, ended: Tensor, last_values: Tensor) -> Tensor:
    """The lambda-return of each move. `rewards` is (time, games, seats), and `last_values` (games, seats).

    A move leads to its own seat's next move, and earns all that the seat is paid until then. Treating a game as one
    stream would pay a seat with the other side's rewards and values.
    """
    games, returns, ahead = torch.arange(seats.shape[1]), torch.empty_like(values), last_values
    for t in reversed(range(len(seats))):
        ahead = rewards[t] + ahead * ~ended[t, :, None]
        returns[t] = ahead[games, seats[t]]
        ahead[games, seats[t]] = values[t].lerp(returns[t], LAMBDA)
    return returns


@torch.no_grad()
def collect(network: nn.Module, env: mp.BatchEnv) -> list[Tensor]:
    rows, now = [], env.views()
    for _ in range(HORIZON):
        observations, masks, seats = map(torch.from_numpy, (now.observation, now.action_mask, now.seat))
        policy, values = judge(network, observations, masks)
        actions = policy.sample()
        now = env.step(actions.numpy())
        rewards, ended = torch.from_numpy(now.rewards), torch.from_numpy(now.terminated)
        rows.append((observations, masks, actions, policy.log_prob(actions), values, seats, rewards, ended))
    *taken, values, seats, rewards, ended = map(torch.stack, zip(*rows, strict=True))
    # The critic knows only seats that are to act, so a seat's latest value in the deal stands in for what is to come.
    last_values, games = torch.zeros_like(rewards[0]), torch.arange(len(env))
    for t in range(HORIZON):
        last_values[games, seats[t]] = values[t]
        last_values[ended[t]] = 0
    returns = seat_returns(seats, values, rewards, ended, last_values)
    return [column.flatten(0, 1) for column in (*taken, returns, returns - values)]


def train(
    players: int = 4, steps: int = 300_000, seed: int = 0, out: str = "torch.safetensors", game: str = "marjapussi"
) -> None:
    rules = mp.env(game=game, players=players).rules
    torch.manual_seed(seed)
    network = build(rules)
    env = mp.BatchEnv(rules, GAMES, seed, episode="deal", skip_forced=True, max_deals=MAX_DEALS[game])
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True)
    env.reset()
    for _ in range(-(-steps // (GAMES * HORIZON))):
        batch = collect(network, env)
        for rows in torch.cat([torch.randperm(GAMES * HORIZON) for _ in range(EPOCHS)]).split(MINIBATCH):
            observations, masks, actions, old_log_probabilities, returns, advantages = (each[rows] for each in batch)
            policy, values = judge(network, observations, masks)
            ratio = (policy.log_prob(actions) - old_log_probabilities).exp()
            advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
            gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
            optimiser.zero_grad()
            (VALUE * (values - returns).square() - gain - ENTROPY * policy.entropy()).mean().backward()
            optimiser.step()
    save_weights(network, out, rules)


def load(rules: Rules, seed: int, path: str = "torch.safetensors") -> mp.PolicyAgent:
    network = build(rules)
    load_weights(network, path, rules)
    return mp.PolicyAgent(lambda observations, masks: network(torch.from_numpy(observations))[:, :-1])


if __name__ == "__main__":
    typer.run(train)
