"""What runs inside a page's kernel: checkpoints, limits on output, and the checks of answers."""
