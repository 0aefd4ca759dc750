"""Methods to copy and change. `dipolebench init` puts `ridge.py` in a new folder."""
