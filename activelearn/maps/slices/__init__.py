"""Plane slices through a map, which its pictures and its table of the boundary share."""
