import pytest
from apoyo.comun import assert_hint, check_minimo


def test_the_finished_file_passes(tmp_path):
    assert check_minimo(tmp_path, 9, {}) == ""


@pytest.mark.parametrize(
    ("mistake", "step", "hint"),
    [
        ({"/embeddings": "/embedding"}, "Paso 2", "por POST"),
        ({'[item["embedding"] for': "[item for"}, "Paso 2", 'el campo "embedding"'),
        ({" / (math.hypot(*a) * math.hypot(*b))": ""}, "Paso 3", "las dos longitudes"),
        ({"        response.raise_for_status()\n": ""}, "Paso 3", "raise_for_status"),
        ({'Path(__file__).resolve().parent / "notas"': 'Path("notas")'}, "Paso 4", "__file__"),
        ({" if part.strip()]": "]"}, "Paso 4", "partes vacías"),
        ({'/ "notas"': '/ "nota"'}, "[MAL] Paso 4", '"notas"'),
        ({r'split("\n\n")': r'split("\n")'}, "Paso 4", r'por "\n\n"'),
        ({"mcp.run()": "mcp.run"}, "[MAL] Paso 5", "paréntesis"),
        ({", reverse=True": ""}, "Paso 5", "de mayor a menor"),
        ({" if text not in known]": "]"}, "Paso 5", "no estén en known"),
    ],
)
@pytest.mark.aprendiz
def test_each_usual_mistake_gets_its_hint(tmp_path, mistake, step, hint):
    assert_hint(check_minimo(tmp_path, 9, mistake), step, hint)
