"""Sources of dialogue. Each yields turns, oldest first."""
