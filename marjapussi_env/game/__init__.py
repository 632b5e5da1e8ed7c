"""The checked, readable face of the engine."""
