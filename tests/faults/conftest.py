from contextlib import contextmanager

import pytest

from tests.support.services import Redis

pytest.register_assert_rewrite("tests.faults.provider", "tests.faults.rack")

from tests.faults.provider import Provider, Rental  # noqa: E402


@contextmanager
def started(tmp_path_factory, postgres):
    redis = Redis()
    settings = {"DATABASE_URL": postgres.migrated_database(), "REDIS_URL": redis.url}
    with Provider(tmp_path_factory.mktemp("provider"), **settings) as provider:
        provider.callback(redis.stop)
        provider.redis, provider.postgres = redis, postgres
        yield provider.start()


@pytest.fixture(scope="package")
def provider(tmp_path_factory, postgres):
    """PostgreSQL, Redis, a web process and a worker. A test that breaks one of them puts it back."""
    with started(tmp_path_factory, postgres) as provider:
        yield provider


@pytest.fixture
def own_provider(tmp_path_factory, postgres):
    """For a test whose keys and rules would go on making logins and history during other tests."""
    with started(tmp_path_factory, postgres) as provider:
        yield provider


@pytest.fixture(scope="package")
def other_web(provider):
    """The address of a second web process."""
    return provider.another_web()


@pytest.fixture
def rental(provider, openssh):
    rental = Rental(provider, openssh)
    yield rental
    rental.hold.unlink(missing_ok=True)
