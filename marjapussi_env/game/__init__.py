"""What every game has: its spec, `Game`, `View` and `Record`, and their text. It is the checked face of the engine."""
