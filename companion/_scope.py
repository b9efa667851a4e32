"""The one rule on whether an interval is given: only for designs on which it was measured."""

from typing import Literal, NamedTuple

#: How the rows were split: once, into folds that each train on all the rest, into blocks of time
#: that each train on their past, or otherwise.
Layout = Literal["test set", "folds", "forward", "other"]


class Scope(NamedTuple):
    """The designs on which an interval is proved, or its coverage has been measured."""

    layouts: tuple[Layout, ...]
    least_folds: int = 1
    least_groups: int = 1
    least_blocks: int = 1

    def objection(
        self,
        layout: Layout,
        *,
        n_folds: int = 1,
        n_groups: int | None = None,
        n_blocks: int | None = None,
    ) -> str:
        """Say why a design gets no interval, or return "". `n_groups` counts the tested ones."""
        if layout not in self.layouts:
            return (
                "these splits are not a cross-validation, in which each row is tested by a model "
                "fitted to all the other folds"
            )
        if n_groups is not None and n_groups < self.least_groups:
            return f"it needs at least {self.least_groups} groups to test on, and has {n_groups}"
        if n_blocks is not None and n_blocks < self.least_blocks:
            return (
                f"it needs tests in at least {self.least_blocks} blocks of time, and has {n_blocks}"
            )
        if layout == "folds" and n_folds < self.least_folds:
            return f"it needs at least {self.least_folds} folds, and has {n_folds}"
        return ""
