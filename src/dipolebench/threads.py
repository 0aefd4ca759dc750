"""One BLAS thread: the products are small, and more threads would change the last digits."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401  (SciPy brings a BLAS of its own, which must be loaded to be limited)
from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    return _controller().limit(limits=1, user_api="blas")
