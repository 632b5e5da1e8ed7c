"""Deep Monte Carlo (Zha et al., 2021): play epsilon-greedily on Q in every seat, and fit Q to what each deal paid."""

import torch
import typer

import marjapussi_env as mp
from marjapussi_training import RunWriter, network_inputs

GAMES, HORIZON, MINIBATCH, SNAPSHOTS, EPSILON, LEARNING_RATE = 128, 128, 512, 8, 0.05, 0.002
SCALE = 0.2  # Q is the built-in network's value plus its logit times this, as in a dueling network
MAX_DEALS = {"marjapussi": 20, "huutopussi": 6}  # in Huutopussi, a weak side soon sinks to where no deal matters


@torch.no_grad()
def play(network: torch.nn.Module, env: mp.BatchEnv) -> tuple[dict[str, torch.Tensor], torch.Tensor, torch.Tensor]:
    """The inputs, actions and returns of the next moves, without those whose deal is still going."""
    seen, returns = [], torch.full((HORIZON, GAMES), torch.nan)
    actions, seats = torch.zeros(2, HORIZON, GAMES, dtype=torch.long)
    for t in range(HORIZON):
        views = env.views()
        seen.append(network_inputs(network, views))
        logits, illegal = network(**seen[t])[0], torch.from_numpy(views.action_mask == 0)
        logits = torch.where(torch.rand(GAMES, 1) < EPSILON, torch.rand_like(logits), logits)
        actions[t], seats[t] = logits.masked_fill(illegal, -torch.inf).argmax(1), torch.from_numpy(views.seat)
        step = env.step(actions[t].numpy())
        due = returns[: t + 1].isnan() & torch.from_numpy(step.deal_ended)
        returns[: t + 1][due] = torch.from_numpy(step.rewards).T.gather(0, seats[: t + 1])[due]
    known = returns.isfinite()
    return {key: torch.stack([each[key] for each in seen])[known] for key in seen[0]}, actions[known], returns[known]


def train(out: str, steps: int = 1_000_000, seed: int = 0, game: str = "marjapussi", players: int = 4) -> None:
    """Train the built-in network by self-play, and write a run folder: `python examples/dmc.py runs/dmc`."""
    torch.manual_seed(seed)
    rules, rounds = mp.env(game=game, players=players).rules, -(-steps // (GAMES * HORIZON))
    env = mp.BatchEnv(rules, GAMES, seed, episode="deal", reward="chance", skip_forced=True, max_deals=MAX_DEALS[game])
    env.reset()
    with RunWriter(out, rules, factory="insight") as run:
        network = run.new_network()
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        for done in range(1, rounds + 1):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (done - 1) / rounds)
            inputs, actions, returns = play(network, env)
            for rows in torch.randperm(len(actions)).split(MINIBATCH):
                logits, values, _ = network(**{name: each[rows] for name, each in inputs.items()})
                q = values[:, 0] + SCALE * logits.gather(1, actions[rows, None])[:, 0]
                loss = (q - returns[rows]).square().mean()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            run.log(done * GAMES * HORIZON, loss=loss)
            if done * SNAPSHOTS % rounds < SNAPSHOTS:  # evenly spaced, with the last at the end
                run.snapshot(network, run.steps)


if __name__ == "__main__":
    typer.run(train)
