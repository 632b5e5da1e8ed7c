"""Networks, the table of winning chances, and the files of models and ONNX graphs."""
