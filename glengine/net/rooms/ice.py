"""Finds a path for datagrams between two machines by ICE (RFC 8445): direct, or through a relay."""

import asyncio
from ipaddress import ip_address
from typing import Annotated, Literal

import msgspec
from aioice import Candidate, Connection, TransportPolicy
from aioice.candidate import candidate_foundation, candidate_priority
from aioice.ice import CandidatePair

from glengine.net.adapters import own_addresses
from glengine.net.addresses import with_port
from glengine.net.rooms.protocol import IceServers, Port
from glengine.net.transport import printable

GATHER_TIMEOUT = 3  # seconds for STUN and the relay to answer
CONNECT_TIMEOUT = 7  # seconds
RELAY_DELAY = 1  # seconds for which only direct paths are tried
MAX_ADAPTERS = 6  # each takes a socket for each guest, and Windows selects among 512 at most
MAX_CANDIDATES = 2 * MAX_ADAPTERS + 1

Address = tuple[str, Port, Literal["host", "srflx", "relay"]]


class Description(msgspec.Struct):
    """What the other machine needs to reach this one."""

    username: str
    password: str
    candidates: Annotated[list[Address], msgspec.Meta(max_length=MAX_CANDIDATES)]


class Agent(Connection):
    """It contacts only the `servers` that it is given, and the other machine."""

    def __init__(
        self, servers: IceServers, interface: str, *, relay_only: bool, is_host: bool
    ) -> None:
        super().__init__(
            ice_controlling=not is_host,
            stun_server=servers.stun,
            turn_server=servers.relay,
            turn_username=servers.username,
            turn_password=servers.password,
            transport_policy=TransportPolicy.RELAY if relay_only else TransportPolicy.ALL,
        )
        self._own = [] if relay_only else own_addresses(interface)[:MAX_ADAPTERS]

    async def describe(self) -> Description:
        await self.gather_candidates()
        found = [(each.host, each.port, each.type) for each in self.local_candidates]
        candidates = msgspec.convert(found, list[Address])
        return Description(self.local_username, self.local_password, candidates)

    async def reach(self, other: Description) -> None:
        """Raises ConnectionError, whose message is for the guest."""
        self.remote_username, self.remote_password = other.username, other.password
        for host, port, kind in other.candidates:
            if self._may_try(host):
                foundation = candidate_foundation(kind, "udp", host)
                priority = candidate_priority(1, kind)
                await self.add_remote_candidate(
                    Candidate(foundation, 1, "udp", priority, host, port, kind)
                )
        await self.add_remote_candidate(None)
        try:
            async with asyncio.timeout(CONNECT_TIMEOUT):
                await self.connect()
        except (ConnectionError, TimeoutError):
            raise ConnectionError(self._why_not(other)) from None

    async def get_component_candidates(
        self, component: int, addresses: list[str], timeout: int = 0
    ) -> list[Candidate]:
        """aioice would use every adapter, and never loopback."""
        own = [str(each.ip) for each in self._own]
        return await super().get_component_candidates(component, own, GATHER_TIMEOUT)

    async def check_start(self, pair: CandidatePair) -> None:
        """aioice keeps the first path that works, so direct ones get a head start."""
        is_relayed = "relay" in (pair.local_candidate.type, pair.remote_candidate.type)
        if is_relayed and self.ice_controlling and self._own:
            self.check_state(pair, CandidatePair.State.IN_PROGRESS)
            await asyncio.sleep(RELAY_DELAY)
        await super().check_start(pair)

    def _may_try(self, host: str) -> bool:
        """Not a name, which aioice would look up by mDNS, nor this machine's own services."""
        try:
            address = ip_address(host)
        except ValueError:
            return False
        address = getattr(address, "ipv4_mapped", None) or address
        on_loopback = any(ip_address(each.host).is_loopback for each in self.local_candidates)
        is_unicast = not (address.is_multicast or address.is_unspecified)
        return is_unicast and address.is_loopback == on_loopback

    def _why_not(self, other: Description) -> str:
        if self.turn_server is None:
            return "the host cannot be reached directly, and the server has no relay"
        relay = f"the relay at {printable(with_port(*self.turn_server))}"
        is_relayed_here = any(each.type == "relay" for each in self.local_candidates)
        if is_relayed_here and any(kind == "relay" for _, _, kind in other.candidates):
            return f"the host cannot be reached, directly or through {relay}"
        return f"the host cannot be reached directly, and {relay} refused or did not answer"
