"""Results as readers see them: CSV files, claims, and the names of things."""
