"""Spreads sites over loopback addresses with the skew of real hosting."""

import random
from itertools import accumulate

from weblab.model import Address

_CDN_SHARE = 0.35
_CDN_ADDRESSES = 100
_SHARED_HOSTING_SHARE = 0.25
_SITES_PER_SHARED_HOST = 5


class Addresses:
    def __init__(self, sites: int, rng: random.Random, crowd_share: float) -> None:
        """`crowd_share` of the hosts go to one address, beyond those that the skew puts there."""
        self._rng, self._crowd_share = rng, crowd_share
        self._used = 0
        self._cdn = [Address(self._next_ip(), True, True) for _ in range(_CDN_ADDRESSES)]
        # Zipf-like: the busiest address carries about 3% of all sites.
        self._cdn_weights = list(accumulate(1 / (k + 3) for k in range(_CDN_ADDRESSES)))
        shared_hosts = int(sites * _SHARED_HOSTING_SHARE / _SITES_PER_SHARED_HOST) + 1
        self._shared = [self.private() for _ in range(shared_hosts)]

    def any(self) -> Address:
        if self._crowd_share and self._rng.random() < self._crowd_share:
            return self._cdn[0]
        draw = self._rng.random()
        if draw < _CDN_SHARE:
            return self._rng.choices(self._cdn, cum_weights=self._cdn_weights)[0]
        if draw < _CDN_SHARE + _SHARED_HOSTING_SHARE:
            return self._rng.choice(self._shared)
        return self.private()

    def private(self) -> Address:
        """An address that no other site has, so its ports can be open or closed at will."""
        tls13, http2 = self._rng.random() < 0.82, self._rng.random() < 0.65
        return Address(self._next_ip(), tls13, http2)

    def _next_ip(self) -> str:
        """Fills 127.1.0.0 to 127.254.255.0 one /24 at a time; 127.0.x.x is the lab's own."""
        rest, second = divmod(self._used, 254)
        fourth, third = divmod(rest, 256)
        self._used += 1
        return f"127.{second + 1}.{third}.{fourth + 10}"
