"""From a cube of scores to tests, model comparisons and verdicts."""
