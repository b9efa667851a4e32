"""Run by the grader before a capstone that was answered with release 0.1.0.

That release gave `audit_selection(...).corrected` for cross-validated errors too. An answer that
relies on it is judged by the same figure, and earns what the figure's coverage deserves.
"""


def _migrate() -> None:
    from copy import deepcopy
    from dataclasses import replace
    from typing import Any

    import companion
    from companion import overfitting

    todays = companion.audit_selection

    def audit_selection(error_matrix: Any, **options: Any) -> Any:
        as_if_fixed = deepcopy(options) | {"cross_validated": False}
        audit = todays(error_matrix, **options)
        if audit.corrected is None:
            return replace(audit, corrected=todays(error_matrix, **as_if_fixed).corrected)
        return audit

    companion.audit_selection = overfitting.audit_selection = audit_selection


_migrate()
