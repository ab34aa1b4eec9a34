"""The commands, and their two faces: the CLI and the chat."""
