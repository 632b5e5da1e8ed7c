"""Returns for every side along a game's one timeline.

Turns are irregular, and a deal's reward comes with whichever seat plays its last card. So nothing here is per seat:
the critic values each position for all the sides, and a move's advantage is read off for the side that made it.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]


def lambda_returns(rewards: Floats, ended: Flags, values: Floats, valued: Flags, gae_lambda: float) -> Floats:
    """Undiscounted lambda returns as (steps, games, sides). Less `values`, they are the advantages of GAE.

    That is generalised advantage estimation (Schulman et al., 2016). `values` has one step more, to bootstrap from.
    Steps that are not `valued`, which are other agents' moves, pass their returns back untouched.
    """
    returns = np.empty_like(rewards)
    ahead = values[-1]
    for step in reversed(range(len(rewards))):
        returns[step] = rewards[step] + np.where(ended[step, :, None], 0, ahead)
        blended = values[step] + gae_lambda * (returns[step] - values[step])
        ahead = np.where(valued[step, :, None], blended, returns[step])
    return returns
