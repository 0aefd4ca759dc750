"""MNE-Python's own solvers, called on a problem's spatial modes as if they were sensors."""
