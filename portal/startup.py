"""Bring Django up for a command."""

import os

import django
from django.core.exceptions import ImproperlyConfigured

from common.errors import BadInput


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise BadInput("bad_setting", str(error)) from None
    except OSError as error:
        raise BadInput("bad_setting", f"The data folder (RACKPROOF_DATA_DIR) cannot be used: {error}.") from None
