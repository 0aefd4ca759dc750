"""The same head with loose or free orientations."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dipolebench.arrays import taken
from dipolebench.errors import InputError
from dipolebench.reduction.model import Model

if TYPE_CHECKING:
    import mne


def with_loose(model: Model, loose: float, whole: "tuple[mne.Forward, list[int]] | None" = None) -> Model:
    """`model` has fixed orientations. Its spatial modes stay, so that its data can be used as they are.

    `whole` spares a copy of the forward model: one with more channels, and the rows of the model's.
    """

    def build() -> Model:
        from dipolebench.head.sources import oriented  # imports MNE

        forward, picks = whole or (model.read_forward and model.read_forward()[0], None)
        if forward is None or forward["sol"]["data"].shape[1] == model.lead_field.shape[1]:
            raise InputError(f"loose={loose} needs three orientations, and the forward model is fixed")
        gain = forward["sol"]["data"] if picks is None else taken(forward["sol"]["data"], picks)
        gain, axes = oriented(forward, (gain.T @ model.projector.T).T, free=True)
        free = replace(model.oriented(axes), loose=loose)
        weighted = gain if loose == 1 else gain * free.column_weights
        return replace(free, lead_field=weighted.reshape(len(weighted), -1))

    return model.once(("loose", loose), build) if loose else model
