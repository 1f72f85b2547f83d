"""Settings. Whatever an operator can change comes from the environment; docs/running.md lists it."""

import sys
from operator import attrgetter
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import django_stubs_ext
from django.conf.locale import LANG_INFO
from django.core.exceptions import ImproperlyConfigured

from portal.config import environment, services

django_stubs_ext.monkeypatch()

PACKAGE = Path(__file__).resolve().parent
DATA_DIR = Path(environment.text("RACKPROOF_DATA_DIR", "rackproof-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
DEMO = environment.flag("RACKPROOF_DEMO")

SECRET_KEY = environment.kept_secret("RACKPROOF_SECRET_KEY", DATA_DIR / "keys" / "secret")
# Encrypts hosts' keys, signing keys and second factors at rest. Apart from SECRET_KEY, so that one can be changed.
ENCRYPTION_KEY = environment.kept_secret("RACKPROOF_ENCRYPTION_KEY", DATA_DIR / "keys" / "encryption")

_site = environment.origin("RACKPROOF_URL", "http://127.0.0.1:8000")
SITE_URL = _site.geturl()
ALLOWED_HOSTS = [_site.netloc.removesuffix(f":{_site.port}"), "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
_https = _site.scheme == "https"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_SSL_HOST = _site.netloc
SECURE_HSTS_SECONDS = 365 * 86400 if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
# Only these may say who the client is and whether it came by https.
TRUSTED_PROXIES = environment.networks("RACKPROOF_TRUSTED_PROXIES", "127.0.0.1, ::1")
WEBHOOK_NETWORKS = environment.networks("RACKPROOF_WEBHOOK_NETWORKS")
METRICS_TOKEN = environment.secret("RACKPROOF_METRICS_TOKEN", 20)
API_RATE_LIMIT = environment.whole_number("RACKPROOF_API_RATE_LIMIT", 0 if DEMO else 6000, least=0)
REQUIRE_STAFF_TOTP = environment.flag("RACKPROOF_REQUIRE_STAFF_TOTP")
REQUIRE_INVITATION = environment.flag("RACKPROOF_REQUIRE_INVITATION")

INSTALLED_APPS = [
    "portal",
    "notices",
    "provisioning",
    "acceptance",
    "inspections",
    "orders",
    "remote",
    "accounts",
    "common",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "rest_framework",
]
MIDDLEWARE = [
    "portal.web.monitoring.watch",
    "portal.web.middleware.untrusted_proxy",
    "django.middleware.security.SecurityMiddleware",
    "portal.web.middleware.streamed_downloads",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "portal.web.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "accounts.middleware.SecondFactorFirst",
    "accounts.middleware.readers_time_zone",
    "accounts.sent_forms.FormsActOnce",
    "portal.web.middleware.no_stray_files",
    "portal.web.middleware.ProblemPages",
]
ROOT_URLCONF = "portal.urls"
ASGI_APPLICATION = "portal.asgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
# Only languages with a catalogue in portal/locale are offered, or Django's own words alone would be translated.
_translated = {path.parts[-3].lower().replace("_", "-") for path in PACKAGE.glob("locale/*/LC_MESSAGES/django.mo")}
LANGUAGES = [(code, LANG_INFO.get(code, {}).get("name", code)) for code in sorted({"en", *_translated})]

FORM_RENDERER = "portal.web.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries them as portal/templates, which APP_DIRS finds first.
        "DIRS": [PACKAGE.parent / "templates"] if (PACKAGE.parent / "manage.py").exists() else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "portal.web.context.site",
            ],
            "builtins": [
                "common.templatetags.parts",
                "common.templatetags.components",
                "django.templatetags.static",
                "django.templatetags.i18n",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # no build step; a NAME.gz beside a file is served in its place
MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": services.file_store(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 48 * 2**20  # 32 MiB of pasted tool output, encoded
MAX_UPLOAD_BYTES = 256 * 2**20  # all the files of one request

# Database, workers and live updates: embedded unless DATABASE_URL and REDIS_URL say otherwise.
WORKER_SLOTS = environment.whole_number("RACKPROOF_WORKER_SLOTS", 8)
DATABASES: dict[str, Any] = {"default": services.database(DATA_DIR)}
_redis = environment.url("REDIS_URL", ("redis", "rediss"))
REDIS_URL = environment.text("REDIS_URL")
if REDIS_URL and not environment.text("DATABASE_URL"):
    raise ImproperlyConfigured("REDIS_URL is set, so DATABASE_URL must be set too: SQLite is for a single process.")
CHANNEL_LAYERS: dict[str, Any]
CACHES: dict[str, Any]
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    # The list-based Redis layer drops idle sockets and loses bursts; Pub/Sub does neither.
    _layer = {"BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer", "CONFIG": {"hosts": [REDIS_URL]}}
    CHANNEL_LAYERS = {"default": _layer}
    CACHES = {"default": {"BACKEND": "portal.cache.RedisOrMemory", "LOCATION": REDIS_URL}}
    CELERY_BROKER_URL = REDIS_URL
    # A request must not wait for a broker that is down: a sweep sends what it could not.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 10}
    # Sweeps make up for lost messages. Kombu's own way keeps them in Redis, and kills a busy worker when that restarts.
    CELERY_BROKER_TRANSPORT_OPTIONS["ack_emulation"] = False
else:
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    CELERY_BROKER_URL = "memory://localhost/"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.01}
CACHES["default"]["OPTIONS"] = {"MAX_ENTRIES": 10_000}  # the usual 300 would soon forget failed sign-ins
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None

DRIFT_HOURS = environment.whole_number("RACKPROOF_DRIFT_HOURS", 6)

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
ANONYMOUS_USER_NAME = None
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "optional"
ACCOUNT_ADAPTER = "accounts.sign_in.passwords.Adapter"
ACCOUNT_FORMS = {
    "signup": "accounts.sign_in.passwords.SignupForm",
    "add_email": "accounts.sign_in.passwords.AddEmailForm",
}
ACCOUNT_USER_DISPLAY = attrgetter("email")  # a name would let a stranger write into our e-mails
ACCOUNT_DEFAULT_HTTP_PROTOCOL = _site.scheme
ACCOUNT_EMAIL_SUBJECT_PREFIX = "Rackproof: "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
MFA_TOTP_ISSUER = "Rackproof"
MFA_TOTP_TOLERANCE = 1  # a code typed as it changes, or a phone's clock a little off
MFA_ADAPTER = "accounts.sign_in.second_factor.Adapter"
MFA_FORMS = {"activate_totp": "accounts.sign_in.older_tokens.ActivateTOTPForm"}
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": services.sign_in_providers()}}
SOCIALACCOUNT_ADAPTER = "accounts.sign_in.single_sign_on.Adapter"
SOCIALACCOUNT_LOGIN_ON_GET = True  # the content security policy lets no form lead to another site

DEFAULT_FROM_EMAIL = environment.text("RACKPROOF_EMAIL_FROM", f"rackproof@{_site.hostname}")
EMAIL_CONFIGURED = bool(environment.text("RACKPROOF_EMAIL_URL"))
EMAIL_FILE_PATH = DATA_DIR / "mail"
if _mail := environment.url("RACKPROOF_EMAIL_URL", ("smtp", "smtp+tls", "smtps")):
    EMAIL_HOST = _mail.hostname
    EMAIL_PORT = _mail.port or {"smtp": 25, "smtp+tls": 587, "smtps": 465}[_mail.scheme]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_mail.username or ""), unquote(_mail.password or "")
    EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.scheme == "smtp+tls", _mail.scheme == "smtps"
    EMAIL_TIMEOUT = 10
elif DEMO:
    EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
else:  # e-mail carries links that let their holder in, so it stays out of the log
    EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    EMAIL_FILE_PATH.mkdir(mode=0o700, exist_ok=True)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.api.authentication.BearerAuthentication",
        "accounts.api.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["accounts.api.throttling.CallsPerMinute"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["accounts.api.parsers.ObjectParser"],
    "DEFAULT_PAGINATION_CLASS": "common.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "accounts.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "common.api.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Rackproof API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "COMPONENT_SPLIT_REQUEST": True,
    # Without the usual hook, so choices stay inline: their generated names would shift from release to release.
    "POSTPROCESSING_HOOKS": ["accounts.api.schema.name_path_parameters", "accounts.api.schema.add_problems"],
}

_for_a_person = DEMO or (sys.stderr is not None and sys.stderr.isatty())
_log_format = environment.choice("RACKPROOF_LOG_FORMAT", ("json", "plain"), "plain" if _for_a_person else "json")
_secrets = [
    SECRET_KEY,
    ENCRYPTION_KEY,
    METRICS_TOKEN,
    DATABASES["default"].get("PASSWORD"),
    *(unquote(address.password or "") for address in (_redis, _mail) if address),
    *map(environment.text, ("RACKPROOF_S3_SECRET_KEY", "RACKPROOF_OIDC_CLIENT_SECRET")),
]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "lines": {"()": "portal.config.logs.Formatter", "as_json": _log_format == "json", "secrets": _secrets}
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR"},
        "rackproof.requests": {"level": "INFO" if environment.flag("RACKPROOF_LOG_REQUESTS") else "WARNING"},
    },
}
