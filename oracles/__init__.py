"""Things that answer. Nothing here imports `activelearn`."""
