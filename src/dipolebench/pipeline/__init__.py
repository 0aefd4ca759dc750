"""What the workflow's rules call: the config, the jobs, their files and where each came from."""
