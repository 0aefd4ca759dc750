"""From scores to cubes, statistics and verdicts, and the experiments on ambiguity."""
