"""Huutopussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "huutopussi-v1": {
        4: ("huutopussi_v1_4p.safetensors", "925a59c0ad15916444fd61bbe1b6b8fb782fdc3eadc232bb4e0cc9e29849ff9d"),
        3: ("huutopussi_v1_3p.safetensors", "4610062275a9dffb8f6a2336d55959b68ac28e808f149178fda7ef6b4dcffc46"),
    },
}
