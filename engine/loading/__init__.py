"""Opening a model on a runtime, and keeping it open."""
