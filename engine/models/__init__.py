"""What a model is: its record, weights, vocabulary and file, and where models are kept."""
