"""The built-in methods. The file `NAME.py` holds `def NAME(problem, **options) -> Estimate`."""
