import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="rackproof-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
# Tests must never reach an installation that this shell is set up for.
_SERVICES = ("DATABASE_URL", "REDIS_URL", "RACKPROOF_URL", "RACKPROOF_DEMO", "RACKPROOF_S3_", "RACKPROOF_OIDC_")
for _name in [name for name in os.environ if name.startswith((*_SERVICES, "RACKPROOF_EMAIL_", "RACKPROOF_REQUIRE_"))]:
    del os.environ[_name]
os.environ["RACKPROOF_DATA_DIR"] = _data_dir

from portal.settings import *  # noqa: E402, F403
from portal.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, so that threads share it as they do in a real installation.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "tests.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # spares each test client a scan of the static files
