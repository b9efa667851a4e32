"""Running a page's cells: one connection, one kernel, and the same result at every run."""
