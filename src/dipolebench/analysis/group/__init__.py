"""Many recordings together: their sources by region, and their errors where the truth is known."""
