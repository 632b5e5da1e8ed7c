"""Huutopussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "huutopussi-v1": {
        4: ("huutopussi_v1_4p.safetensors", "74a3db16d837774d0c16313957dde2a7e5b1bcd7c84d49c8a381720dfbed2681"),
        3: ("huutopussi_v1_3p.safetensors", "3818687c964fb1d72d1c276bce06e31897ad5856e569081f68d59abc2c0ee531"),
    },
}
