"""The chat: a Textual app, and a plain loop where there is no terminal."""
