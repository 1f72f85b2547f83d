"""Send a plain e-mail once the transaction commits, and say whether it went."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from common.database import release_connection

logger = logging.getLogger(__name__)


def try_to_send(send: Callable[[], object]) -> bool:
    """Whether a mail server took it. Without one it is only written to a file, or to the demo's terminal."""
    release_connection()
    try:
        send()
    except (OSError, ValueError) as error:  # SMTP's errors are OSErrors
        logger.error("An e-mail was not sent: %s", error)
        return False
    return bool(settings.EMAIL_CONFIGURED)


def why_not_sent() -> str:
    if settings.EMAIL_CONFIGURED:
        return _("The mail server refused it, or could not be reached.")
    return _("This portal has no mail server.")


def send_later(to: str, subject: str, template: str, emailed: Callable[[bool], object], **context: object) -> None:
    """`emailed` hears the outcome. A mail server that is down undoes nothing."""
    body = render_to_string(template, context)
    one_line = " ".join(subject.split())  # a line break in a name must not start a header

    def send() -> None:
        emailed(try_to_send(lambda: send_mail(one_line, body, None, [to])))

    transaction.on_commit(send, robust=True)
