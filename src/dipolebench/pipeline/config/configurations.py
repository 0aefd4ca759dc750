"""A list of source configurations."""

from typing import Annotated

from pydantic import Field

from dipolebench.pipeline.config.base import NAMES, in_order, one_of
from dipolebench.simulation.configurations import CONFIGURATIONS

Configurations = Annotated[
    list[Annotated[str, one_of("configuration", CONFIGURATIONS)]],
    NAMES,
    Field(min_length=1),
    in_order(CONFIGURATIONS),
]
