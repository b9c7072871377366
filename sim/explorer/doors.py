"""Whom Voilà lets in: a visitor with the token, while there is room, over the one protocol that it reads rightly."""

import asyncio
from typing import Any

import tornado.web
from voila.app import Voila
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from sim.explorer.panel import rendered

PROTOCOL = "v1.kernel.websocket.jupyter.org"
LOOKS_FOR_ROOM = 15
NO_TOKEN = (
    "This address is not complete",
    'Ask whoever shared this workbench for its whole address, which ends in "?token=" and a long code. '
    "The code is new each time that the workbench is started.",
)
FULL = (
    "The workbench is full",
    "As many pages are open as it has room for. Close one, wait a moment, and reload this page. "
    'Whoever started it can allow more with "--pages".',
)


class _Page(TornadoVoilaHandler):  # type: ignore[misc]
    def get_login_url(self) -> str:
        """Tornado asks for this when a visitor has no token. There is no page to send them to."""
        raise tornado.web.HTTPError(403)

    def write_error(self, status_code: int, **details: Any) -> None:
        if status_code == 403:
            self._refuse(403, *NO_TOKEN)
        else:
            super().write_error(status_code, **details)

    @tornado.web.authenticated
    async def get(self, path: str | None = None) -> None:
        opening: set[Any] = self.settings.setdefault("pages_opening", set())
        if path:
            raise tornado.web.HTTPError(404)
        if not await self._has_room(opening):
            self._refuse(503, *FULL)
        else:
            # A page counts from now, though its kernel is listed only by the time that it has something to send.
            opening.add(self)
            _ = self.xsrf_token  # sets the cookie without which a closing page may not end its kernel
            try:
                async for part in self.get_generator():
                    opening.discard(self)
                    self.write(part)
                    self.flush()
            finally:
                opening.discard(self)

    async def _has_room(self, opening: set[Any]) -> bool:
        """A page that is being reloaded or closed takes a moment to give its kernel back."""
        for _ in range(LOOKS_FOR_ROOM):
            if len(self.kernel_manager.list_kernel_ids()) + len(opening) < self.settings["most_pages"]:
                return True
            await asyncio.sleep(0.2)
        return False

    def _refuse(self, status: int, heading: str, advice: str) -> None:
        self.set_status(status)
        self.finish(rendered("refusal.html", heading=heading, advice=advice))


class _Channels(VoilaKernelWebsocketHandler):  # type: ignore[misc]
    async def pre_get(self) -> None:
        # Voilà takes any reply for one of this protocol, and reads a length of gigabytes from the start of another.
        asked = self.request.headers.get("Sec-WebSocket-Protocol", "").split(",")
        if PROTOCOL not in map(str.strip, asked):
            raise tornado.web.HTTPError(400, f"Ask for the protocol {PROTOCOL}.")
        await super().pre_get()


class GuardedVoila(Voila):  # type: ignore[misc]
    """Its setting `most_pages` caps the kernels. It has no page for logging in, since there is no password."""

    def init_handlers(self) -> list[Any]:
        ours = {TornadoVoilaHandler: _Page, VoilaKernelWebsocketHandler: _Channels}
        handlers = [each for each in super().init_handlers() if not each[0].endswith(("/login", "/logout"))]
        return [(path, ours.get(handler, handler), *rest) for path, handler, *rest in handlers]
