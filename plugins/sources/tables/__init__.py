"""Sources of rows and columns. Each format gives rows of cells; `rows` does the rest."""
