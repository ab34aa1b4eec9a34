"""Turning a tutorial's PyTorch weights into an rnnchat model."""
