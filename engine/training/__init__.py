"""Training. Only `settings` and `events` may be imported without paying for torch."""
