"""Each game's ids in PettingZoo's and Gymnasium's registries."""

import gymnasium
import pettingzoo

from ..game.spec import DEFAULT_GAME, GAME_NAMES


def register_environments() -> None:
    for name in GAME_NAMES:
        chosen = {} if name == DEFAULT_GAME else {"game": name}
        pettingzoo.register("aec", f"marjapussi/{name}-v0", entry_point="marjapussi_env:env", kwargs=chosen)
        gymnasium.register(
            f"marjapussi/{name.capitalize()}-v0",
            entry_point="marjapussi_env.envs.single:SeatEnv",
            vector_entry_point="marjapussi_env.envs.vector:SeatVectorEnv",
            kwargs=chosen,
            # The environment does these wrappers' checks itself, and a wrapper would hide `action_masks`.
            order_enforce=False,
            disable_env_checker=True,
        )
