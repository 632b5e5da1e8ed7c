"""Huutopussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "huutopussi-v1": {
        4: ("huutopussi_v1_4p.safetensors", "43d821e5b528dea0b0d9fca6c3ba34bda01644fa2b27c54fb752fd62862b71c3"),
        3: ("huutopussi_v1_3p.safetensors", "07c0afd2cd4de388203c84b98782b1caec810555aec9288562cc91a346f72e7a"),
    },
}
