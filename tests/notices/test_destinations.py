"""The rule on where a webhook may point, as pure functions. Nothing here connects or looks a name up."""

from ipaddress import ip_address, ip_network

import pytest

from common.errors import BadInput
from notices.webhooks.destinations import Destination, destination_of, may_reach, permitted

NOT_PUBLIC_V4 = """0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255
192.0.0.100 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255""".split()  # noqa: SIM905
NOT_PUBLIC_V6 = """:: ::1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1::1 fc00::1
fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff0e::1""".split()  # noqa: SIM905


@pytest.mark.parametrize("dress", ["", "::ffff:", "64:ff9b::"])
def test_an_ipv4_address_is_judged_as_itself_in_any_dress(dress):
    assert [address for address in NOT_PUBLIC_V4 if may_reach(ip_address(dress + address), [])] == []
    assert all(may_reach(ip_address(dress + address), []) for address in ("93.184.216.34", "172.32.0.1", "100.128.0.1"))
    allowed = [ip_network("10.1.0.0/16"), ip_network("fd12::/16")]
    assert [address for address in NOT_PUBLIC_V4 if may_reach(ip_address(dress + address), allowed)] == ["10.1.2.3"]


def test_only_public_or_allowed_ipv6_addresses():
    assert [address for address in NOT_PUBLIC_V6 if may_reach(ip_address(address), [])] == []
    assert may_reach(ip_address("2606:2800:220:1::1"), [])
    assert [one for one in NOT_PUBLIC_V6 if may_reach(ip_address(one), [ip_network("fd12::/16")])] == ["fd12::1"]


def test_a_name_with_mixed_addresses_keeps_only_the_public_ones():
    assert permitted(["10.0.0.1", "93.184.216.34", "::1"], []) == ["93.184.216.34"]
    with pytest.raises(BadInput, match="not public"):
        permitted(["10.0.0.1", "::1"], [])


@pytest.mark.parametrize(
    "url, code",
    [
        *((f"http://{host}/", "private_destination") for host in ("127.0.0.1", "[::1]", "[::ffff:10.0.0.1]:81")),
        *((url, "invalid_url") for url in ("", "example.com", "ftp://example.com", "https://", "https://[::1")),
        *((f"https://{rest}", "invalid_url") for rest in ("a:b@example.com", "example.com:99999", "example.com:0")),
        *((f"https://{rest}", "invalid_url") for rest in ("example.com/a b", "example.com/\r\nX:y", "a..example.com")),
    ],
)
def test_addresses_that_are_refused_when_saved(url, code):
    with pytest.raises(BadInput) as refusal:
        destination_of(url, [])
    assert refusal.value.code == code


def test_an_address_as_people_write_it():
    assert destination_of("HTTPS://Bücher.example/ü?a=%20#top", []) == Destination(
        True, "xn--bcher-kva.example", 443, "/%C3%BC?a=%20"
    )
    assert destination_of("http://10.0.0.1:81", [ip_network("10.0.0.0/8")]) == Destination(False, "10.0.0.1", 81, "/")
