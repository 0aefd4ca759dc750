"""White sensor noise, of which only the statistics that the reduction reads are drawn."""

import numpy as np

from dipolebench.arrays import Array


class WhiteResiduals:
    """Residuals with the distribution of independent Gaussian noise, at a tenth of the draws.

    Stack them as E (rows, samples). Then E = H T, where T is the triangular Bartlett factor of E'E and
    H has random orthonormal columns, independent of T. The Gram matrix needs only T, and a projection
    on k directions only k columns of H.
    """

    def __init__(self, shape: tuple[int, ...], sd: float, rng: np.random.Generator) -> None:
        self.n_contrasts, self.n_modes, n_samples = shape
        self.rows, self.rng = self.n_contrasts * self.n_modes, rng
        rank = min(self.rows, n_samples)
        self.factor = np.triu(rng.standard_normal((rank, n_samples)), 1)
        self.factor[np.arange(rank), np.arange(rank)] = np.sqrt(rng.chisquare(self.rows - np.arange(rank)))
        self.factor *= sd

    def project(self, basis: Array) -> Array:
        triangle = np.asarray(np.linalg.qr(self.factor @ basis, mode="r"))
        triangle *= np.copysign(1, triangle.diagonal())[:, None]
        normal = self.rng.standard_normal((len(triangle), self.rows))
        # With normal normal' = R R', the rows of inv(R) normal are random and orthonormal.
        mixing = np.linalg.solve(np.linalg.cholesky(normal @ normal.T).T, triangle)
        return (mixing.T @ normal).reshape(-1, self.n_contrasts, self.n_modes)
