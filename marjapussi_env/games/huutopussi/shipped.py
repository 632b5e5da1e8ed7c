"""Huutopussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "huutopussi-v1": {
        4: ("huutopussi_v1_4p.safetensors", "b26f240b01b03467b829067e1e2d88456dfa449bb4332ba7ce7c875b965a64b6"),
        3: ("huutopussi_v1_3p.safetensors", "76dff2db6634f5421876896336defd61cc1bfecf768dbe775e0c4838aba53bc8"),
    },
}
