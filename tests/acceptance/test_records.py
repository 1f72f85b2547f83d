"""The signed acceptance record."""

import base64
import hashlib
import io
import json

from pypdf import PdfReader

from portal.cli import main
from tests.support.qualifying import DROPS_ONE

MARKUP = '#panic("x") <script>alert(1)</script> *bold*'


def test_the_record_binds_the_run_lists_its_gaps_and_verifies_offline(rental, signed_in, tmp_path):
    run = rental.run(run=DROPS_ONE)
    client, path = rental.api(rental.cast.viewer), f"runs/{run['id']}/record/"
    assert client.get(f"/api/v1/{path}").status_code == 409
    rental.decide(run, "checks/result-all-three/accept-gap", reason=MARKUP)
    rental.decide(run, "accept")
    envelope = rental.get(path)

    statement = json.loads(base64.b64decode(envelope["payload"]))
    inputs = "".join(f"{hashlib.sha256(name.encode()).hexdigest()}  {name}\n" for name in "123")
    assert {subject["name"]: subject["digest"]["sha256"] for subject in statement["subject"]} == {
        "manifest": hashlib.sha256(rental.get(f"manifests/{run['manifest']}/")["source"].encode()).hexdigest(),
        "inputs": hashlib.sha256(inputs.encode()).hexdigest(),
        "run": hashlib.sha256(client.get(f"/api/v1/{path}evidence/").getvalue()).hexdigest(),
    }
    record = statement["predicate"]
    assert (record["order"], record["verdict"]) == (rental.order.code, "failed")
    assert [(gap["key"], gap["verdict"]) for gap in record["gaps"]] == [("result-all-three", "failed")]
    assert "result-all-three" not in [check["key"] for check in record["checks"]]

    pdf = " ".join(
        " ".join(
            page.extract_text() for page in PdfReader(io.BytesIO(client.get(f"/api/v1/{path}pdf/").getvalue())).pages
        ).split()
    )
    page = signed_in(rental.cast.viewer).get(f"/{path}").text
    for sentence in (rental.order.code, "Accepted with gaps", "2 is missing", "larger volumes or continuous load"):
        assert sentence in pdf
        assert sentence in page
    assert MARKUP.replace(" ", "") in pdf.replace(" ", "")
    assert "<script>alert" not in page

    old_key = rental.get("signing-keys/")["results"][0]
    new_key = rental.post("signing-keys/rotate/", "operator")
    assert rental.get(path) == envelope

    def verify(envelope, key):
        (tmp_path / "record.json").write_text(json.dumps(envelope))
        (tmp_path / "key.pem").write_text(key["public_key_pem"])
        return main(["verify", str(tmp_path / "record.json"), "--key", str(tmp_path / "key.pem")])

    record["gaps"] = []
    forged = envelope | {"payload": base64.b64encode(json.dumps(statement).encode()).decode()}
    assert (verify(envelope, old_key), verify(envelope, new_key), verify(forged, old_key)) == (0, 1, 1)
