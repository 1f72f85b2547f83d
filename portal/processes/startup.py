"""Bring Django up for a command."""

import logging
import os
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured

from common.errors import BadInput
from portal.config import environment
from portal.processes.server import DEMO_MARK


def data_folder(given: str | None) -> Path:
    """Settle on the folder of a real installation, before Django makes anything in it."""
    folder = Path(given or environment.text("RACKPROOF_DATA_DIR", "rackproof-data")).expanduser().resolve()
    if os.path.exists(folder / DEMO_MARK):
        raise BadInput("demo_data", f"{folder} holds a demo's simulated data. Give this command a folder of its own.")
    os.environ["RACKPROOF_DATA_DIR"] = str(folder)
    os.environ.pop("RACKPROOF_DEMO", None)
    return folder


def load_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "portal.settings"
    try:
        django.setup()
        environment.refuse_misspellings()
    except ImproperlyConfigured as error:
        raise BadInput("invalid_setting", str(error)) from None
    except OSError as error:
        raise BadInput("invalid_setting", f"The data folder (RACKPROOF_DATA_DIR) cannot be used: {error}.") from None
    logging.captureWarnings(True)
