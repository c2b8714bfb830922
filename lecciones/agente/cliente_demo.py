"""Hace una pregunta a las notas de ejemplo. El anfitrión y la bóveda son reales; el modelo, no."""

from lecciones.agente import orden
from lecciones.agente.guion import Json, script, serving
from lecciones.comun.consola import Parser
from lecciones.comun.curso import PACKAGE
from lecciones.comun.sustituto import keep_serving

SAMPLE = PACKAGE / "boveda" / "ejemplo"
QUESTION = "¿Cómo hago el gazpacho?"


def checked_script(request: Json) -> Json:
    """El guion, salvo que calla si la receta no le llegó: así la demo termina con un error."""
    message = script(request)
    return message if "tool_calls" in message or "pepino" in message["content"] else {}


def main(argv: list[str]) -> None:
    """Ejecuta la demo."""
    parser = Parser("demo agente", "Prueba el anfitrión con un guion que hace de modelo.")
    parser.add_argument("--guion", metavar="PUERTO", type=int, help="solo sirve el guion")
    port = parser.parse_args(argv).guion
    print("Aquí no hay ningún modelo: lo sustituye un guion fijo.", flush=True)
    if port is None:
        print(f"Pregunta: {QUESTION}", flush=True)
        with serving(checked_script) as url:
            orden.main([str(SAMPLE), QUESTION, "--modelo", "guion", "--url", url])
    else:
        keep_serving(serving(port=port), "El guion", port)
