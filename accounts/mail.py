"""Send a plain e-mail once the transaction commits."""

from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string


def send_later(to: str, subject: str, template: str, **context: object) -> None:
    """A mail server that is down is logged and undoes nothing."""
    body = render_to_string(template, context)
    one_line = " ".join(subject.split())  # a line break in a name must not start a header

    def send() -> None:
        send_mail(one_line, body, None, [to])

    transaction.on_commit(send, robust=True)
