"""Certificate authorities shaped like the web's common chains, and the leaves they issue."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from weblab.layout import LabDir
from weblab.model import SHAPES, CertFault, Shape

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey


_INTERMEDIATES_PER_SHAPE = 2
_LEAF_KEYS_PER_TYPE = 8
# Stands in for the timestamps and policy URLs that make up much of a real leaf.
_PADDING = x509.UnrecognizedExtension(x509.ObjectIdentifier("2.999.1"), bytes(420))


def _new_key(kind: str) -> Key:
    if kind.startswith("rsa"):
        return rsa.generate_private_key(65537, int(kind.removeprefix("rsa")))
    return ec.generate_private_key(ec.SECP256R1() if kind == "p256" else ec.SECP384R1())


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _key_usage(authority: bool) -> x509.KeyUsage:
    return x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=authority,
        crl_sign=authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )


@dataclass(frozen=True)
class _Party:
    name: str
    key: Key

    def certify(self, subject: "_Party", hosts: list[str], expired: bool = False) -> bytes:
        """A PEM certificate: for a server when `hosts` are given, otherwise for an authority."""
        now, public_key = datetime.now(UTC), subject.key.public_key()
        issuer_id = x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key())
        builder = (
            x509.CertificateBuilder()
            .issuer_name(_name(self.name))
            .subject_name(_name(subject.name))
            .public_key(public_key)
            .serial_number(x509.random_serial_number())
            .not_valid_before(now - timedelta(days=90))
            .not_valid_after(now + timedelta(days=-30 if expired else 3650))
            .add_extension(x509.BasicConstraints(ca=not hosts, path_length=None), critical=True)
            .add_extension(_key_usage(authority=not hosts), critical=True)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(public_key), critical=False)
            .add_extension(issuer_id, critical=False)
        )
        if hosts:
            names = x509.SubjectAlternativeName([x509.DNSName(host) for host in hosts])
            purpose = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
            for extension in (names, purpose, _PADDING):
                builder = builder.add_extension(extension, critical=False)
        digest = hashes.SHA384() if self.key.key_size in (384, 3072) else hashes.SHA256()
        return builder.sign(self.key, digest).public_bytes(serialization.Encoding.PEM)


class Pki:
    """Writes the lab's roots on creation, and one chain file for each domain on request."""

    def __init__(self, lab: LabDir, rng: random.Random) -> None:
        self._lab, self._rng = lab, rng
        roots = {k: _Party(f"Lab Root {k}", _new_key(k)) for k in sorted({s.root for s in SHAPES})}
        lab.roots.write_bytes(b"".join(root.certify(root, []) for root in roots.values()))

        self._issuers: dict[Shape, list[tuple[_Party, bytes]]] = {shape: [] for shape in SHAPES}
        for index, shape in enumerate(SHAPES):
            for twin in range(_INTERMEDIATES_PER_SHAPE):
                issuer = _Party(f"Lab CA {index}-{twin}", _new_key(shape.intermediate))
                self._issuers[shape].append((issuer, roots[shape.root].certify(issuer, [])))

        self._leaf_keys = {
            kind: [_new_key(kind) for _ in range(_LEAF_KEYS_PER_TYPE)]
            for kind in {shape.leaf for shape in SHAPES}
        }

    def issue(self, domain: str, hosts: list[str], fault: CertFault | None = None) -> None:
        """Writes certs/DOMAIN.pem: the leaf, its intermediate and its private key."""
        shape = self._rng.choices(SHAPES, [shape.percent for shape in SHAPES])[0]
        issuer, intermediate = self._rng.choice(self._issuers[shape])
        key = self._rng.choice(self._leaf_keys[shape.leaf])
        if fault is CertFault.WRONG_NAME:
            hosts = [f"not-{host}" for host in hosts]
        parts = (
            issuer.certify(_Party(hosts[0], key), hosts, fault is CertFault.EXPIRED),
            b"" if fault is CertFault.NO_INTERMEDIATE else intermediate,
            key.private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.PKCS8,
                serialization.NoEncryption(),
            ),
        )
        (self._lab.certs / f"{domain}.pem").write_bytes(b"".join(parts))
