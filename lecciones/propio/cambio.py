"""El sustituto de una API de cambio de moneda. Responde con la forma de open.er-api.com/v6.

Sus cifras son inventadas. Y, a diferencia de ese servicio, pide una clave, para practicar con ella.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from lecciones.comun.sustituto import LocalServer, QuietHandler

KEY = "clave-de-prueba"
PER_EURO = {"EUR": 1, "USD": 1.25, "MXN": 20, "COP": 5000, "ARS": 1600, "CLP": 1000, "PEN": 4}


class Handler(QuietHandler):
    """Atiende /latest/MONEDA."""

    def do_GET(self) -> None:
        """Dice cuánto vale una unidad de esa moneda en cada una de las demás."""
        url = urlsplit(self.path)
        folder, _, base = url.path.rpartition("/")
        if dict(parse_qsl(url.query)).get("apikey") != KEY:
            self.send_json(401, {"result": "error", "error-type": "invalid-key"})
        elif folder != "/latest":
            self.send_json(404, {"result": "error", "error-type": "malformed-request"})
        elif base not in PER_EURO:
            self.send_json(200, {"result": "error", "error-type": "unsupported-code"})
        else:
            rates = {name: amount / PER_EURO[base] for name, amount in PER_EURO.items()}
            self.send_json(200, {"result": "success", "base_code": base, "rates": rates})


@contextmanager
def serving(port: int = 0) -> Iterator[str]:
    """Lo tiene en marcha mientras dura el `with`, y da su URL."""
    with LocalServer(Handler, port) as server:
        yield server.url
