"""El sustituto de una API de cambio de moneda. Sus cifras son inventadas."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from lecciones.comun.sustituto import LocalServer, QuietHandler

KEY = "clave-de-prueba"
IN_EUROS = {"EUR": 1.0, "USD": 0.8, "MXN": 0.05, "COP": 0.0002}


class Handler(QuietHandler):
    def do_GET(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        base, wanted = query.get("base", ""), query.get("symbols", "")
        if query.get("apikey") != KEY:
            self.send_json(401, {"message": f"Falta apikey={KEY}."})
        elif url.path != "/latest" or not {base, wanted} <= IN_EUROS.keys():
            self.send_json(404, {"message": "Solo hay /latest, con base y symbols conocidos."})
        else:
            self.send_json(200, {"rates": {wanted: IN_EUROS[base] / IN_EUROS[wanted]}})


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    with LocalServer(Handler, port) as server:
        yield server.url
