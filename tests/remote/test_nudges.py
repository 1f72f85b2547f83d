from django.db import transaction

from common import live


def test_a_nudge_that_cannot_be_sent_does_not_fail_what_was_committed(transactional_db, monkeypatch, caplog):
    def refuse(group, message):
        raise ConnectionError("Redis is away.")

    monkeypatch.setattr(live, "_send", refuse)
    with transaction.atomic():
        live.announce("job.1")
    assert "Redis is away." in caplog.text
