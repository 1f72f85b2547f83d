"""The settings of the database, the file store and the sign-in provider."""

from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from portal.config import environment

SQLITE_FILE = "rackproof.sqlite3"


def database(data_dir: Path) -> dict[str, Any]:
    if not environment.url("DATABASE_URL", ("postgres", "postgresql"), needs_host=False):
        options = {
            "transaction_mode": "IMMEDIATE",  # a deferred write lock fails instead of waiting
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        }
        return {"ENGINE": "django.db.backends.sqlite3", "NAME": data_dir / SQLITE_FILE, "OPTIONS": options}
    parsed: dict[str, Any] = dict(dj_database_url.parse(environment.text("DATABASE_URL")))
    if not parsed.get("NAME"):
        raise ImproperlyConfigured("DATABASE_URL names no database: end it with /NAME.")
    # A pool that soon gives up reconnecting tries again at the next request, and not minutes after an outage.
    pool = {"min_size": 1, "max_size": 20, "timeout": 20, "reconnect_timeout": 5}
    options = {"connect_timeout": 10, **parsed.get("OPTIONS", {}), "pool": pool}
    return parsed | {"ENGINE": "portal.postgresql", "OPTIONS": options}


def file_store() -> dict[str, Any]:
    keys = ("RACKPROOF_S3_ACCESS_KEY", "RACKPROOF_S3_SECRET_KEY")
    extras = ("RACKPROOF_S3_ENDPOINT", "RACKPROOF_S3_REGION", "RACKPROOF_S3_PREFIX")
    if not environment.together("RACKPROOF_S3_BUCKET", *keys, extras=extras):
        return {"BACKEND": "common.files.folder.Folder"}
    from botocore.config import Config  # slow to import

    endpoint = environment.url("RACKPROOF_S3_ENDPOINT", ("https", "http"))
    config = Config(
        s3={"addressing_style": "path" if endpoint else "auto"},
        connect_timeout=5,
        read_timeout=30,
        retries={"mode": "standard", "total_max_attempts": 3},
        request_checksum_calculation="when_required",  # many compatible servers refuse the newer checksums
        response_checksum_validation="when_required",
    )
    options = {
        "bucket_name": environment.text("RACKPROOF_S3_BUCKET"),
        "access_key": environment.text(keys[0]),
        "secret_key": environment.text(keys[1]),
        "endpoint_url": endpoint.geturl() if endpoint else None,
        "region_name": environment.text("RACKPROOF_S3_REGION", "us-east-1"),
        "location": environment.text("RACKPROOF_S3_PREFIX").strip("/"),
        "client_config": config,
        "file_overwrite": False,
        "max_memory_size": 8 * 2**20,
    }
    return {"BACKEND": "common.files.bucket.Bucket", "OPTIONS": options}


def sign_in_providers() -> list[dict[str, Any]]:
    names = ("RACKPROOF_OIDC_ISSUER", "RACKPROOF_OIDC_CLIENT_ID", "RACKPROOF_OIDC_CLIENT_SECRET")
    if not environment.together(*names, extras=("RACKPROOF_OIDC_NAME",)):
        return []
    issuer = environment.url(names[0], ("https", "http"))
    assert issuer is not None
    if issuer.scheme == "http" and issuer.hostname not in ("127.0.0.1", "::1", "localhost"):
        raise ImproperlyConfigured(f"{names[0]} must start with https://: only TLS shows who is answering.")
    provider = {
        "provider_id": "sso",
        "name": environment.text("RACKPROOF_OIDC_NAME", "single sign-on"),
        "client_id": environment.text(names[1]),
        "secret": environment.text(names[2]),
        "settings": {"server_url": issuer.geturl().rstrip("/"), "oauth_pkce_enabled": True},
    }
    return [provider]
