"""The best of the user's own models: their error matrix, and what the winner is worth."""

from companion.overfitting.selection._audit import audit_selection
from companion.overfitting.selection._error_matrices import (
    grid_errors,
    model_errors,
    prediction_errors,
)
from companion.overfitting.selection._leaderboard import Leaderboard, leaderboard
from companion.overfitting.selection._result import SelectionAudit

__all__ = [
    "Leaderboard",
    "SelectionAudit",
    "audit_selection",
    "grid_errors",
    "leaderboard",
    "model_errors",
    "prediction_errors",
]
