"""Starter models with their cards, and the presets. Data only."""
