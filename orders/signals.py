"""What the apps above need to hear of, since orders cannot import them."""

from django.dispatch import Signal

order_placed = Signal()  # sent inside the transaction, with `order`
