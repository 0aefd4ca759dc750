"""What each subcommand of `dipolebench` does, given its parsed arguments."""
