"""Marjapussi's shipped models, oldest first. A versioned name means the same files for ever."""

# By name and then by the number of players: the file in `models/`, and its SHA-256.
MODELS = {
    "pretrained-v1": {
        4: ("pretrained_4p.safetensors", "2bf8e553db46c1c6079f9521d25f2da09f928f4c938ca4c462a10eec15cf52ba"),
        3: ("pretrained_3p.safetensors", "682cdf4701c55ed5459ece9989a90e46264a73817eae9e660e44cb01cbbd8e05"),
    },
    "pretrained-v2": {
        4: ("pretrained_v2_4p.safetensors", "22270735ca128c36b3ecb5d6d056bad09dd4aff3cec5f3f36ef0f55933ee9c1a"),
        3: ("pretrained_v2_3p.safetensors", "ef3d31295510d88ce572125f4467b1eaccf3b9ded8b43c2386b94c7202b648cc"),
    },
}
