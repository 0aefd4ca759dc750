"""Evidence maximisation over weights that may vanish, for ARD and GS.

Scoring on log weights creeps towards a weight of zero. Here each step maximises the likelihood's
quadratic model in the weights themselves, which switches many components on or off at once.
"""

from dipolebench.arrays import Array
from dipolebench.solvers.gaussian import Dense
from dipolebench.solvers.reml import Hyperprior
from dipolebench.solvers.steps import PRUNED, bounded_step

# The paper's section 7.
HYPERPRIOR = Hyperprior(mean=-32.0, variance=256.0)
MAX_HALVINGS = 12


def ascend(
    current: Dense, derivatives: tuple[Array, Array], n_noise: int, tolerance: float
) -> tuple[Dense, float, float] | None:
    """One scoring step from `current`, whose first `n_noise` weights stay positive.

    None if it promises less than `tolerance` nats, or does not go up.

    Returns the new likelihood, the gain in nats and the gain that was promised. The hyperprior enters
    through its tangent, a lower bound, so a gain here is a gain in the log posterior.
    """
    weights = current.weights
    step, slope, promised = bounded_step(weights, *derivatives, n_noise, HYPERPRIOR.mean, HYPERPRIOR.variance)
    if not promised >= tolerance:
        return None
    for _ in range(MAX_HALVINGS):
        trial = weights + step
        trial[n_noise:][trial[n_noise:] < PRUNED] = 0
        reached = Dense(current.mixture, trial)
        gain = reached.value - current.value - float(slope @ (trial - weights))
        if gain > 0:
            return reached, gain, promised
        step /= 2
    return None
