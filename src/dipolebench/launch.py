"""Start a job with this very copy of the package, under any Python that has its dependencies.

Under `--sdm conda` that Python does not have the package installed.
"""

import importlib.util
import os
import sys

if __name__ == "__main__":
    spec = importlib.util.spec_from_file_location(
        "dipolebench", os.path.join(os.path.dirname(__file__), "__init__.py")
    )
    assert spec
    assert spec.loader
    sys.modules["dipolebench"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["dipolebench"])
    sys.exit(importlib.import_module("dipolebench.pipeline.jobs.main").main())
