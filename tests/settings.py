import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="rackproof-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
os.environ["RACKPROOF_DATA_DIR"] = _data_dir
for _name in ("DATABASE_URL", "REDIS_URL", "RACKPROOF_URL", "RACKPROOF_DEMO"):
    os.environ.pop(_name, None)

from portal.settings import *  # noqa: E402, F403
from portal.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, so that threads share it as they do in a real installation.
DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "tests.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # spares each test client a scan of the static files
