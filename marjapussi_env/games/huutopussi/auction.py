"""What a learner needs to know of the auction: which bids are worth exploring, and how to tell that it bids."""

import numpy as np
from numpy.typing import NDArray

from .deals import HuutopussiDeals
from .kernels.state import FIRST_BID, PASS

__all__ = ["FIRST_BID", "PASS", "POINTS_PER_LOGIT", "metrics", "totals"]

POINTS_PER_LOGIT = 200  # about the lead that adds 1 to the log-odds of winning, early in a match


def totals(deals: HuutopussiDeals) -> NDArray[np.int64]:
    """The number of some deals, and the sums over them from which `metrics` are made."""
    contracts = deals.contract
    return np.array([len(deals), np.count_nonzero(contracts), deals.bid.sum(), contracts.sum(), deals.made.sum()])


def metrics(deals: float, contracts: float, bids: float, sizes: float, made: float) -> dict[str, float]:
    """A run's metrics for an update. A mean over no contracts is left out."""
    found = {"deals/with_contract": contracts / deals}
    if contracts:
        found |= {"deals/bid": bids / contracts, "deals/contract": sizes / contracts, "deals/made": made / contracts}
    return found
