"""Players. Each sees only views. Modules that need torch are imported when a model is first loaded."""
