"""The `vast` profile: a million sites, without a certificate, file or server block for each.

Every site is still a registrable domain of its own, with its own DNS record and an address from
the usual skew. Neighbours share a certificate, as a CDN's customers do. The last digits of a
site's number are its *slot*, which decides its kind and the template of its body; nginx writes
the host's name into the template, so that most bodies differ.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from weblab import dns, nginx
from weblab.addresses import Addresses
from weblab.bodies import Bodies, kept_sha256
from weblab.kinds import WILD, deal
from weblab.layout import LabDir
from weblab.model import ROBOTS, Body, Outcome
from weblab.pki import Pki
from weblab.truth import Truth

_SLOT_DIGITS = 4
_SLOTS = 10**_SLOT_DIGITS
_SITES_PER_CERTIFICATE = 200
_DISTINCT_SHARE = 0.85
_HOST = "@LAB_HOST@"
_OWN_LINE = f"\nSitemap: https://{_HOST}/sitemap.xml\n".encode()
_STATUSES = {"403": Outcome.BLOCKED, "404": Outcome.NOT_FOUND}
_KINDS = tuple(kind for kind in WILD if kind.name in ("to_www", "nxdomain", *_STATUSES))

_NGINX = rf"""
map_hash_max_size {8 * _SLOTS};
map $host $slot {{ "~(\d{{{_SLOT_DIGITS}}})\.test$" $1; }}
map $host $www {{ ~^www\. www; }}
sub_filter_types text/plain;
sub_filter {_HOST} $host;
gzip on;
gzip_types text/plain;
server {{ listen 443 ssl http2 backlog=65535; ssl_reject_handshake on; }}
"""
_ROUTE = " ".join(
    (
        f"location = {ROBOTS} {{ default_type text/plain; root bodies; gzip_static off;",
        f"if ($kind = to_www) {{ return 301 https://www.$host{ROBOTS}; }}",
        *(f"if ($kind = {code}) {{ return {code}; }}" for code in _STATUSES),
        "rewrite ^ /$slot break; }",
    )
)


@dataclass(frozen=True)
class _Slot:
    kind: str
    body: Body
    template: bytes


def write(
    lab: LabDir, sites: int, addresses: Addresses, bodies: Bodies, rng: random.Random
) -> Iterator[Truth]:
    """Writes the servers' files while it yields each site's truth, so that memory stays flat."""
    slots = [_slot(kind.name, bodies, rng) for kind in deal(_KINDS, _SLOTS, rng)]
    pki = Pki(lab, rng)
    with nginx.config(lab, names=2 * sites) as config:
        config.write(_NGINX + "map $www$slot $kind {\n")
        for number, slot in enumerate(slots[: sites + 1]):
            name = f"{number:0{_SLOT_DIGITS}}"
            (lab.bodies / name).write_bytes(slot.template)
            config.write(f"{name} {slot.kind};\n")
        config.write("}\n")
        with dns.zone(lab, broken=[]) as zone:
            for first in range(1, sites + 1, _SITES_PER_CERTIFICATE):
                names: list[str] = []
                for rank in range(first, min(first + _SITES_PER_CERTIFICATE, sites + 1)):
                    slot = slots[rank % _SLOTS]
                    hosts = _publish(_domain(rank), slot.kind, addresses, zone)
                    names += hosts
                    yield _truth(rank, slot, hosts)
                if names:
                    pki.issue(names[0], names)
                    config.write(_server(names))


def _domain(rank: int) -> str:
    return f"site{rank:07}.test"


def _slot(kind: str, bodies: Bodies, rng: random.Random) -> _Slot:
    body = bodies.next_real()
    own_line = _OWN_LINE if rng.random() < _DISTINCT_SHARE else b""
    return _Slot(kind, body, bodies.read(body) + own_line)


def _publish(domain: str, kind: str, addresses: Addresses, zone: TextIO) -> list[str]:
    """Puts a site in the DNS and returns its hosts; the last is the one that answers."""
    if kind == "nxdomain":
        return []
    zone.write(dns.address(domain, addresses.any().ip))
    if kind != "to_www":
        return [domain]
    zone.write(dns.alias(f"www.{domain}", domain))
    return [domain, f"www.{domain}"]


def _truth(rank: int, slot: _Slot, hosts: list[str]) -> Truth:
    site = (str(rank), _domain(rank), slot.kind)
    if not hosts:
        return Truth(*site, Outcome.DNS_ERROR, "", "", "", "")
    url = f"https://{hosts[-1]}{ROBOTS}"
    if slot.kind in _STATUSES:
        return Truth(*site, _STATUSES[slot.kind], url, slot.kind, "", "")
    served = slot.template.replace(_HOST.encode(), hosts[-1].encode())
    return Truth(*site, Outcome.OK, url, "200", kept_sha256(served), slot.body.corpus_file)


def _server(names: list[str]) -> str:
    certificate = nginx.certificate(names[0])
    return f"server {{ listen 443; server_name {' '.join(names)}; {certificate} {_ROUTE} }}\n"
