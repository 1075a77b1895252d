"""A local page for work at the bench."""
