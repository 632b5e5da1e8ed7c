"""The algorithm. `selfplay` plays a batch in a `segment`, and `update` teaches the `learner` from it."""
