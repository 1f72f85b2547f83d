"""What the apps above need to hear of, since accounts cannot import them."""

from django.dispatch import Signal

# Sent inside the transaction, with `actor`, `user` and `team`, when a person leaves a team or becomes a viewer.
stopped_working = Signal()
