"""Estimators that know nothing of photos."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, Self

from leafcam.base.arrays import Floats, Integers, Mask
from leafcam.model.voter import Voter
from leafcam_train.base.batches import Table

Watch = Callable[[list[Any], str], Iterable[Any]]  # wraps a list of steps, to show progress


class Learner(Protocol):
    """Learns one stage: a projection of the features, and a voter on it."""

    classes_: Integers
    mean_: Floats
    projection_: Floats
    folds_: Integers
    held_out_votes_: Floats  # out of fold for each `scored` row, and NaN elsewhere

    @property
    def settings_(self) -> Any:
        """A dataclass of what `fit` chose."""

    @property
    def voter_(self) -> Voter: ...

    def fit(
        self,
        X: Floats,
        y: Integers,
        groups: Integers,
        subclasses: Integers,
        scored: Mask,
        sample_weight: Floats,
        watch: Watch,
    ) -> Self: ...

    def fit_with(
        self, settings: Any, X: Table, y: Integers, groups: Integers, subclasses: Integers, sample_weight: Floats
    ) -> Self:
        """Fit once, with settings that are already chosen."""

    def transform(self, X: Floats) -> Floats: ...

    def predict_proba(self, X: Floats) -> Floats: ...
