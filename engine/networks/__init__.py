"""The torch modules. Only training and the torch runtime import them."""
