"""Huutopussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "huutopussi-v1": {
        4: ("huutopussi_v1_4p.safetensors", "43d821e5b528dea0b0d9fca6c3ba34bda01644fa2b27c54fb752fd62862b71c3"),
        3: ("huutopussi_v1_3p.safetensors", "782d165ed1fe52617665c14d953622fab55507b633bf8539cb1dc7e2fddce3cb"),
    },
}
