"""The ReML schemes by name, for methods that build on them."""

from dipolebench.errors import InputError, unknown
from dipolebench.methods import ard_bi, ard_uni, ebb, ebb_z, gs_bi, gs_uni, mnm
from dipolebench.methods.interface.run import Method

# Imported by name, so that a change to any of them reruns the methods that use it.
SCHEMES: dict[str, Method] = {
    method.__name__: method
    for method in (mnm.mnm, ebb.ebb, ebb_z.ebb_z, ard_uni.ard_uni, ard_bi.ard_bi, gs_uni.gs_uni, gs_bi.gs_bi)
}


def scheme_named(name: str) -> Method:
    if name not in SCHEMES:
        raise InputError(unknown("scheme", name, SCHEMES))
    return SCHEMES[name]
