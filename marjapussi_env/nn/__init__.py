"""Networks, the table of winning chances, and model files. Only `architecture` and `chances` load without torch."""
