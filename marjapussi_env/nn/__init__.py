"""What all games' networks share: their interface, layers and checks, and the files of models and ONNX graphs."""
