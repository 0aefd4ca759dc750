import numpy as np

from dipolebench.head.patches import patch_patterns
from dipolebench.pipeline.jobs import invert_condition, invert_example
from dipolebench.pipeline.jobs.job import Job
from dipolebench.pipeline.jobs.stored_data import data_arrays
from dipolebench.pipeline.jobs.stored_head import head_arrays
from dipolebench.store import Stored, save


def test_the_examples_curves_are_those_that_the_study_scored(paper_simulator, tmp_path):
    simulator, snrs = paper_simulator, [0, -20]
    head, example, scored = (tmp_path / f"{name}.0.npz" for name in ("head", "example", "scored"))
    patterns = patch_patterns(simulator.head.mesh, simulator.centres[:1])
    save(head, head_arrays(simulator.head, simulator.model, simulator.centres, patterns))
    data = [tmp_path / f"data{snr}.0.npz" for snr in snrs]
    for snr, path in zip(snrs, data, strict=True):
        save(path, data_arrays(simulator.data_set("two_asym_low", snr, i) for i in range(2)))
    method = {"name": "mnm", "function": "mnm", "options": {}, "trial_handling": "pooled"}
    settings = {"method": method, "configuration": "two_asym_low"}

    invert_example.run(Job("0", settings | {"snr_db": snrs}, {"head": [head], "data": data}, [example]))
    for i, snr in enumerate(snrs):
        invert_condition.run(
            Job("0", settings | {"snr_db": snr}, {"head": [head], "data": [data[i]]}, [scored])
        )
        np.testing.assert_allclose(Stored(example)[f"{i}/ppv"].mean(axis=1), Stored(scored)["sai"][0])
