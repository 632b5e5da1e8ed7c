"""Huutopussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "huutopussi-v1": {
        4: ("huutopussi_v1_4p.safetensors", "8e6046cb9dbef972f81969e2342fafe0c53fbf1820eb2a776fc526998f72132c"),
        3: ("huutopussi_v1_3p.safetensors", "9162d88a174eacbc2b19930bee0964e724710358565172dcb678e4691cbaaf23"),
    },
}
