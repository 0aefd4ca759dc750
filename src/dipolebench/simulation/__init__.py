"""Sources, their time courses and noisy trials."""
