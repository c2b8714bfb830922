"""Qué se envía al modelo, qué se guarda y qué se borra."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath

import pytest
from apoyo.significado import Lab, eventually, names, ready, stored

from lecciones.comun.modelos import Model
from lecciones.significado import simulado
from lecciones.significado.cache import Cache, CacheError, cache_for, default_path, fingerprint

CAR = "Hay que llevar el coche al taller antes del invierno."
SOUP = "Compramos lentejas y pepinos para la cena de la familia."
RAIN = "Con toda la lluvia de esta semana, sobra la manguera."
PRIVATE = "---\nprivado: sí\n---\n"


@pytest.fixture
def lab(tmp_path):
    pytest.importorskip("numpy", reason="la lección 9 necesita numpy")
    with Lab(tmp_path) as lab:
        lab.write({"Pendientes.md": f"{CAR}\n\n{SOUP}\n", "Tiempo.md": RAIN})
        yield lab


def sent_until_ready(lab, vault):
    """Lo que recibe el modelo hasta que el índice está completo, sin contar las consultas."""
    assert "Pendientes.md" in names(ready(vault, "automóvil"))
    sent = [text for text in lab.sent if text != "automóvil"]
    lab.requests.clear()
    return sent


def test_a_restart_sends_nothing_and_an_edit_only_what_changed(lab):
    assert sent_until_ready(lab, lab.start()).count(CAR) == 1
    lab.stop()
    vault = lab.start()
    assert sent_until_ready(lab, vault) == []
    lab.write({"Pendientes.md": f"{CAR}\n\nOtra cosa distinta.\n"})
    assert sent_until_ready(lab, vault) == ["Otra cosa distinta."]
    assert fingerprint(SOUP) not in stored(lab.cache)


def test_recent_notes_go_first(lab):
    for day in range(1, 21):
        lab.write({f"{day}.md": f"Texto del día {day}."})
        os.utime(lab.root / f"{day}.md", (0, 86400 * day + 10**9))
    sent = [text for text in sent_until_ready(lab, lab.start()) if "del día" in text]
    assert sent == [f"Texto del día {day}." for day in range(20, 0, -1)]


def test_the_file_has_no_text_or_names_and_the_vault_is_untouched(lab):
    before = sorted(lab.root.rglob("*"))
    ready(lab.start(), "automóvil")
    data = lab.cache.read_bytes()
    for word in ("Pendientes", "taller", "automóvil", "notas", "simulado", "127.0.0.1"):
        assert word.encode() not in data
    assert sorted(lab.root.rglob("*")) == before
    if sys.platform != "win32":
        assert lab.cache.stat().st_mode & 0o777 == 0o600
        assert lab.cache.parent.stat().st_mode & 0o777 == 0o700


def test_nothing_private_is_sent(lab):
    hidden = {"a.md": PRIVATE + "secreto", "Diario/b.md": "secreto", "secreto.md": "secreto"}
    lab.write(hidden | {".notasignore": "Diario/\n"})
    assert "secreto" not in " ".join(sent_until_ready(lab, lab.start("--excluir", "secreto.md")))


@pytest.mark.parametrize("options", [[], ["--recorrer"]])
def test_a_note_made_private_between_two_batches_stops_being_sent(lab, options):
    text = "\n\n".join(f"Este es el párrafo número {n} de un diario muy largo." for n in range(40))
    lab.write({"Diario.md": text})

    def hide_on_sight(texts):
        if any("diario muy largo" in each for each in texts):
            lab.write({"Diario.md": PRIVATE + text})
        return simulado.by_topics(texts)

    lab.answer = hide_on_sight
    vault = lab.start(*options)
    vault.load()  # Sin más llamadas: el índice tiene que darse cuenta solo.
    eventually(lambda: "diario muy largo" in " ".join(lab.sent))
    first = next(each for each in lab.sent if "diario muy largo" in each)
    eventually(lambda: vault.indexed == 2)
    ready(vault, "automóvil")
    assert sum("diario muy largo" in " ".join(texts) for texts in lab.requests) == 1
    eventually(lambda: fingerprint(first) not in stored(lab.cache))


@pytest.mark.parametrize("how", ["borrada", "marca", "notasignore", "excluir"])
def test_its_vectors_leave_the_file_for_every_model_even_with_the_model_down(lab, how):
    ready(lab.start(model="otro"), "automóvil")
    lab.stop()
    vault = lab.start()
    ready(vault, "automóvil")
    with closing(sqlite3.connect(lab.cache)) as db:
        sql = "SELECT vector FROM vectors WHERE passage = ?"
        [(vector,), _] = db.execute(sql, [fingerprint(RAIN)]).fetchall()
    assert vector in lab.cache.read_bytes()

    lab.answer = lambda texts: (503, {})
    if how == "borrada":
        (lab.root / "Tiempo.md").unlink()
    elif how == "excluir":
        lab.stop()
        vault = lab.start("--excluir", "Tiempo.md")
    else:
        lab.write({"Tiempo.md": PRIVATE + RAIN} if how == "marca" else {".notasignore": "Tiempo*"})
    vault.load()
    eventually(lambda: fingerprint(RAIN) not in stored(lab.cache))
    assert vector not in lab.cache.read_bytes()
    assert fingerprint(CAR) in stored(lab.cache)


def test_two_servers_share_the_file_and_another_model_or_vault_does_not(lab):
    first, second = lab.start(), lab.start()
    first.load()
    ready(second, "automóvil")
    sent_until_ready(lab, first)
    assert CAR in sent_until_ready(lab, lab.start(model="otro"))

    home, lab.root = lab.root, lab.root.with_name("otras")
    lab.write({"Pendientes.md": CAR})
    assert CAR in sent_until_ready(lab, lab.start())
    lab.stop()
    lab.root = home
    assert sent_until_ready(lab, lab.start()) == []


def test_each_prefix_goes_before_its_texts_and_has_its_own_vectors(lab):
    sent_until_ready(lab, lab.start())
    for query, passage in [("q: ", "p: "), ("q: ", "d: "), ("", "q: "), ("q: ", "")]:
        lab.stop()
        lab.requests.clear()
        ready(lab.start("--prefijo-consulta", query, "--prefijo-pasaje", passage), "automóvil")
        passages = set(lab.sent) - {f"{query}automóvil"}
        assert f"{query}automóvil" in lab.sent and passage + CAR in passages
        assert all(text.startswith(passage) for text in passages)
    lab.stop()
    lab.requests.clear()
    assert sent_until_ready(lab, lab.start()) == []


@pytest.mark.parametrize("own_file", [False, True])
def test_what_one_server_excludes_another_embeds_again_if_they_share_the_file(lab, own_file):
    sent_until_ready(lab, lab.start())
    lab.stop()
    options = ["--cache", str(lab.cache.with_name("otra"))] if own_file else []
    sent_until_ready(lab, lab.start("--excluir", "Tiempo.md", *options))
    lab.stop()
    assert set(sent_until_ready(lab, lab.start())) == (set() if own_file else {"Tiempo", RAIN})


@pytest.mark.parametrize("restart", [False, True])
def test_a_model_that_changes_size_under_the_same_name_starts_over(lab, restart, capsys):
    vault = lab.start()
    sent_until_ready(lab, vault)
    lab.answer = lambda texts: simulado.reply_with([[0, *simulado.vector(t)] for t in texts])
    if restart:
        lab.stop()
        vault = lab.start()
    assert CAR in sent_until_ready(lab, vault)
    assert "el modelo ha cambiado" in capsys.readouterr().err


def test_what_was_embedded_before_a_stop_is_kept(lab):
    lab.write({"Larga.md": "\n\n".join(f"{RAIN} Día {n}." for n in range(60))})
    lab.answer = lambda texts: (503, {}) if len(lab.requests) > 5 else simulado.by_topics(texts)
    lab.start().load()
    eventually(lambda: len(lab.requests) > 5)
    lab.stop()
    answered = {text for texts in lab.requests[:5] for text in texts}
    lab.requests.clear()
    lab.answer = simulado.by_topics
    assert not answered & set(sent_until_ready(lab, lab.start()))


def flip_a_vector(data):
    position = data.rindex(b"\x00\x3c")  # El 1,0 de un texto sin tema, en float16.
    return data[:position] + b"\x01" + data[position + 1 :]


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda data: data[: len(data) // 2], False),
        (lambda data: data[:100] + b"\xff" * (len(data) - 100), False),
        (flip_a_vector, False),
        (lambda data: b"Mi tesis doctoral. " * 50, True),
    ],
    ids=["cortada", "basura", "un bit", "otro archivo"],
)
def test_a_damaged_file_is_rebuilt_with_a_warning(lab, damage, kept, capsys):
    sent_until_ready(lab, lab.start())
    lab.stop()
    damaged = damage(lab.cache.read_bytes())
    lab.cache.write_bytes(damaged)
    assert CAR in sent_until_ready(lab, lab.start())
    assert "estaba dañada" in capsys.readouterr().err
    others = [path.read_bytes() for path in lab.cache.parent.iterdir() if path != lab.cache]
    assert others == ([damaged] if kept else [])


@pytest.mark.parametrize(
    ("sql", "words"),
    [("PRAGMA user_version = 2", "otra versión"), ("PRAGMA application_id = 0", "otro programa")],
)
def test_a_database_that_is_not_this_format_is_left_alone(tmp_path, sql, words):
    cache = Cache(tmp_path / "cache", "bóveda", "modelo")
    cache.check()
    with closing(sqlite3.connect(cache.path)) as db:
        db.execute(sql)
    before = cache.path.read_bytes()
    with pytest.raises(CacheError, match=words):
        cache.check()
    assert cache.path.read_bytes() == before


def test_a_version_1_file_still_opens(tmp_path):
    """La muestra no se regenera: es lo que tiene guardado quien ya usa el servidor."""
    sample = Path(__file__).with_name("significado_v1.sql").read_text(encoding="utf-8")
    with closing(sqlite3.connect(tmp_path / "cache")) as db:
        db.executescript(sample)
    cache = cache_for(PurePosixPath("/notas"), Model("all-minilm"), tmp_path / "cache")
    key = fingerprint("Riego los tomates al amanecer.")
    assert cache.keep_only({key}) == {key}
    assert cache.get([key]) == {key: bytes.fromhex("cd38663a")}  # (0,6; 0,8) en float16.


def test_the_default_file_is_in_the_users_cache_folder(tmp_path, monkeypatch):
    for variable in ("XDG_CACHE_HOME", "LOCALAPPDATA", "HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert default_path().is_relative_to(tmp_path)
    assert default_path().parts[-2:] == ("mcp-notas", "significado.sqlite")
