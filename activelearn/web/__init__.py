"""A local page for work at the bench. It needs the `web` extra, and has no public names."""
