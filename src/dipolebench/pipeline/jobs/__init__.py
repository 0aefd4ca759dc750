"""One module a workflow rule: `run(job)` reads files, calls the library and writes files."""
