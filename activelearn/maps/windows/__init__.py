"""Room to operate: a box that is safe everywhere at once, and the margins round a point."""
