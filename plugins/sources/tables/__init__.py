"""Sources of rows and columns. Each format gives rows of cells; `columns` does the rest."""
