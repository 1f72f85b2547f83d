"""What every request passes through, and the few pages that belong to no app."""
