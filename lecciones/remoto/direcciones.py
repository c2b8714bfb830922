"""Decide a qué direcciones puede conectarse el servidor cuando la URL la elige otro."""

import asyncio
import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# Redes que `is_global` da por públicas en alguna versión de Python.
NOT_PUBLIC = (
    ip_network("168.63.129.16/32"),  # El servicio interno de las máquinas de Azure.
    ip_network("192.0.0.0/24"),  # Asignaciones de protocolo del IETF.
    ip_network("2002::/16"),  # 6to4: un túnel a cualquier IPv4.
    ip_network("3fff::/20"),  # Documentación.
)


class AddressError(Exception):
    """El nombre no lleva a ninguna dirección permitida."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Dice si es una dirección de internet, y no de esta máquina, de su red o de su nube."""
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in NAT64:  # Una IPv4 escrita como IPv6.
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in GLOBAL_UNICAST:
            return False
    if address.is_multicast or any(address in network for network in NOT_PUBLIC):
        return False
    return address.is_global


async def checked_addresses(host: str, allowed_hosts: Collection[str]) -> list[str]:
    """Resuelve `host` una sola vez y devuelve sus direcciones, primero las IPv4."""
    loop = asyncio.get_running_loop()
    try:
        found = await loop.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise AddressError(f"No se encuentra el nombre {host}. Revisa la URL.") from None
    # Se juzga lo que da el sistema, no el texto: 2130706433 y 0x7f.1 también son 127.0.0.1.
    addresses = [ip_address(info[4][0]) for info in found]
    is_allowed = host in allowed_hosts or f"[{host}]" in allowed_hosts
    if not is_allowed and not all(map(is_public, addresses)):
        raise AddressError(
            f"{host} no es una dirección pública. "
            "Quien administra el servidor puede permitirla en MCP_FETCH_HOSTS."
        )
    return [str(address) for address in sorted(addresses, key=lambda address: address.version)]
