"""From corpus arguments to documents, and from documents to token ids."""
