"""The linear steps between the networks and the forest, as scikit-learn transformers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA

from leafcam.base.arrays import Floats, Integers


class PcaFusion(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Standardise each network's features, then keep their joint principal components.

    `widths` gives how many columns each network has; by default all come from one.
    """

    def __init__(self, n_components: int = 128, widths: Sequence[int] | None = None) -> None:
        self.n_components = n_components
        self.widths = widths

    def fit(self, X: Floats, y: object = None) -> Self:
        self.mean_ = X.mean(axis=0)
        # The floor keeps a unit that hardly ever fires from turning rounding noise into signal.
        by_network = np.split(X.var(axis=0), np.cumsum(self.widths or [])[:-1].astype(int))
        self.scale_ = np.sqrt(np.concatenate([each + 0.02 * each.mean() + 1e-12 for each in by_network]))
        rows, columns = X.shape
        count = max(1, min(self.n_components, rows - 1, columns))
        solver = "covariance_eigh" if columns <= min(2 * rows, 2500) else "auto"
        with np.errstate(invalid="ignore"):
            pca = PCA(count, svd_solver=solver, copy=False, random_state=0).fit((X - self.mean_) / self.scale_)
        self.components_ = pca.components_
        self.spreads_ = np.sqrt(np.maximum(pca.explained_variance_, 1e-6))
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray((X - self.mean_) @ self.matrix_.T)

    @property
    def matrix_(self) -> Floats:
        return np.asarray(self.components_ / self.scale_)


class ShrunkDiscriminant(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Linear discriminant axes for weighted photos, which scikit-learn's own LDA does not take.

    With `subclasses`, axes that part those follow the axes that part the classes: a plant's
    diseases look too unlike one another to pass for one cloud.
    """

    def __init__(self, shrinkage: float = 0.3) -> None:
        self.shrinkage = shrinkage

    def fit(
        self, X: Floats, y: Integers, sample_weight: Floats | None = None, subclasses: Integers | None = None
    ) -> Self:
        weights = np.ones(len(X)) if sample_weight is None else sample_weight
        finer = subclasses is not None and len(set(subclasses)) > len(set(y))
        axes = [self._axes(X, labels, weights) for labels in (y, subclasses)[: 1 + finer] if labels is not None]
        self.matrix_ = np.concatenate(axes).astype(np.float32)
        return self

    def transform(self, X: Floats) -> Floats:
        return np.asarray(X @ self.matrix_.T)

    def _axes(self, X: Floats, labels: Integers, weights: Floats) -> Floats:
        classes, index = np.unique(labels, return_inverse=True)
        centres = np.array([np.average(X[labels == each], 0, weights[labels == each]) for each in classes])
        roots = np.sqrt(weights / weights.sum(), dtype=np.float32)
        residuals = (X - centres.astype(X.dtype)[index]).astype(np.float32, copy=False) * roots[:, None]
        within = (residuals.T @ residuals).astype(np.float64)
        sphere = (np.trace(within) / len(within) + 1e-9) * np.eye(len(within))
        between = centres - centres.mean(axis=0)
        count = max(1, min(len(classes) - 1, len(within)))
        # The axes lie in the span of the whitened centres, so the eigenproblem is only as large as the classes.
        root = cholesky(within + max(self.shrinkage, 1e-6) * (sphere - within), lower=True)
        directions = np.linalg.svd(solve_triangular(root, between.T, lower=True), full_matrices=False)[0]
        return np.asarray(solve_triangular(root.T, directions[:, :count]).T)
