"""Using a language model: all on NumPy arrays, above any runtime."""
