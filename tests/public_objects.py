"""One of each object that the packages hand to a user."""

import gymnasium

import marjapussi_env as mp
import marjapussi_training

FRAMEWORK_NAMES = {
    "openspiel": ["BotAgent", "ismcts", "state_of"],
    "rllib": ["POLICY", "MaskedModule", "TableEnv", "as_agent", "self_play_config"],
    "sb3": ["SeatVecEnv", "as_agent"],
    "tianshou": ["Critic", "MaskedActor", "SeatVectorEnv", "as_agent"],
    "torchrl": ["SeatEnv", "as_agent", "masked_actor"],
}


def public_objects(folder):
    """By a name for failures to show. `folder` is for a tiny run."""
    rules = mp.Rules()
    game, moves = mp.Game(rules), []
    while game.deal_number == 0:
        moves.append(game.legal_actions()[0])
        game.apply(moves[-1])
    record = mp.Record(mp.Game(rules), moves)
    env, batch = mp.env(), mp.BatchEnv(rules, 2, seed=0)
    single = gymnasium.make("marjapussi/Marjapussi-v0").unwrapped
    vector = gymnasium.make_vec("marjapussi/Marjapussi-v0", 2)
    for each in (env, single, vector):
        each.reset(seed=0)
    step, agent = batch.reset(), mp.load_agent("pretrained")
    few = {"matches": 4, "workers": 1}
    result = mp.evaluate("heuristic", "random", **few)
    ladder = mp.tournament(["heuristic", "random"], **few)
    comparison = mp.compare({"a": ["heuristic"] * 2, "b": ["random"] * 2}, "random", **few)
    decision = next(mp.analyze(record, worlds=2))
    tiny = {"network": {"width": 8, "blocks": 1}, "play": {"games": 16, "horizon": 4}}
    response = marjapussi_training.exploit(
        "random", rules, folder, matches=2, steps=64, cores=1, report={"snapshots": 1, "matches": 2}, **tiny
    )
    config = response.run.config
    return {
        "Rules": rules,
        "Game": game,
        "Game.last_deal": game.last_deal,
        "View": game.view(0),
        "ViewBatch": batch.views(),
        "Record": record,
        "Record.trajectory()": record.trajectory(),
        "picture()": mp.picture(game),
        "env()": env,
        "gymnasium.make()": single,
        "gymnasium.make_vec()": vector,
        "BatchEnv": batch,
        "BatchStep": step,
        "BatchStep.final": step.final,
        "PolicyAgent": mp.PolicyAgent(lambda observations, action_masks: action_masks),
        **{f"load_agent({name})": mp.load_agent(name, rules) for name in ("random", "heuristic", "rollout")},
        "load_agent(expert)": mp.load_agent("expert", rules),
        "load_agent(path)": agent,
        "load_agent(path).model": agent.model,
        "Evaluation": result,
        "Evaluation.a": result.a,
        "Evaluation.a_per_deal": result.a_per_deal,
        "tournament()": ladder,
        "tournament().standings[0]": ladder.standings[0],
        "compare()": comparison,
        "compare().groups[0]": comparison.groups[0],
        "compare().differences[0]": comparison.differences[0],
        "Decision": decision,
        "exploit()": response,
        "train()": response.run,
        "Config": config,
        **{f"Config.{table}": getattr(config, table) for table in ("network", "play", "ppo", "report")},
    }
