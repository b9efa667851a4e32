"""The reader's work on a page: how it is kept, put back in its cells, and handed over."""
