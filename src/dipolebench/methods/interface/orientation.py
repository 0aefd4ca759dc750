"""The same head with loose or free orientations."""

from dataclasses import replace

from dipolebench.errors import InputError
from dipolebench.reduction.model import Model


def with_loose(model: Model, loose: float) -> Model:
    """`model` has fixed orientations. Its spatial modes stay, so that its data can be used as they are."""

    def build() -> Model:
        from dipolebench.head.sources import sources_of  # imports MNE

        sources = sources_of(model.read_forward()[0], free=True) if model.read_forward else None
        if sources is None or sources.axes.shape[1] == 1:
            raise InputError(f"loose={loose} needs three orientations, and the forward model is fixed")
        rows = sources.gain.reshape(len(sources.gain), -1).T @ model.projector.T
        free = replace(model.oriented(sources.axes), loose=loose)
        rows.reshape(len(sources.axes), 3, -1)[:] *= free.column_weights[:, None]
        return replace(free, lead_field=rows.T)

    return model.once(("loose", loose), build) if loose else model
