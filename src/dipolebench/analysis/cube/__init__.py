"""Scores of a whole grid as NetCDF."""
