"""ONNX graphs, built straight from the weights. Importing `onnx` is slow: import these late."""
