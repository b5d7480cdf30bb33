"""What one of the organizer's own players gets beyond the sandbox: variables, and the network."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_NAME_LOOKUP = ("gai.conf", "host.conf", "hosts", "nsswitch.conf", "resolv.conf", "services")
# Not all of /etc/ssl or /etc/pki, which have private keys too.
_CERTIFICATES = (
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates"),
    *("/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf"),
    *("/etc/crypto-policies", "/usr/share/crypto-policies", "/var/lib/ca-certificates"),
    *("/usr/share/ca-certificates", "/usr/local/share/ca-certificates"),
)


class Access(NamedTuple):
    network: bool = False
    variables: Mapping[str, str] = MappingProxyType({})
    """They are secrets, so they reach the process in its environment and in no other way."""

    @property
    def environment(self) -> dict[str, str]:
        names = _CERTIFICATE_VARIABLES if self.network else ()
        return {
            **{name: os.environ[name] for name in names if name in os.environ},
            **self.variables,
        }


NO_ACCESS = Access()


def network_paths() -> list[str]:
    """Return what a process reads to look up a name, and to check a server's certificate."""
    import ssl  # It is slow to import, and most runs have no network player.

    own = ssl.get_default_verify_paths()  # A Python may bring its own, or be told of others.
    paths = [own.cafile, own.capath, *_CERTIFICATES, *(f"/etc/{name}" for name in _NAME_LOOKUP)]
    return [path for path in paths if path and os.path.exists(path)]  # noqa: PTH110
