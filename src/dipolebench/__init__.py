"""Which M/EEG inverse method works when, and those methods for your own recordings."""
