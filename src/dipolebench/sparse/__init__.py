"""Sparse solutions, and the chain of modes that shows how ambiguous they are."""
