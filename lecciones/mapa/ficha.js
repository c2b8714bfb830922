// La ficha: la nota elegida, con su texto y lo que se puede hacer con ella.

let selected = null;

const count = (n, one, many) => `${n.toLocaleString("es")} ${n === 1 ? one : many}`;
const degree = (note) =>
  `${count(note.entrantes, "enlace entrante", "enlaces entrantes")} y ` +
  count(note.salientes, "saliente", "salientes");

// Abre la ficha de esa nota, aún sin su texto. Con null, la cierra.
function select(node) {
  selected = node;
  for (const each of nodes) each.button.ariaPressed = each === node;
  light(node);
  tellModel((node ?? centre)?.nombre ?? null);
  $("card").hidden = !node;
  $("help").hidden = Boolean(node) || !nodes.length;
  $("name").textContent = node?.titulo ?? "";
  $("facts").textContent = node?.nombre ? `${node.nombre} · ${degree(node)}` : "";
  $("start").textContent = node?.isBroken ? "Este enlace no lleva a ninguna nota." : "";
  $("centre").hidden = !node?.nombre || node === centre;
  $("continue").hidden = true;
  $("obsidian").hidden = true;
}

function press(node) {
  if (node === selected && !$("centre").hidden) return centreOn(node.nombre);
  select(node);
  attempt(async (call) => {
    if (!node.isBroken) await read(call, node, 0);
  });
}

async function read(call, node, desde) {
  const page = await unlessRefused(call("leer_en_mapa", { nombre: node.nombre, desde }));
  if (!page) return refresh(call);
  if (node !== selected) return;
  const box = $("start");
  const readSoFar = desde ? box.scrollHeight : 0;
  if (desde) box.append("\n", page.texto);
  else box.textContent = page.texto || "No tiene párrafos: está vacía, o solo tiene títulos, código o datos.";
  box.scrollTop = readSoFar;

  if (page.siguiente === null && document.activeElement === $("continue")) box.focus();
  $("continue").hidden = page.siguiente === null;
  $("continue").onclick = () => attempt((again) => read(again, node, page.siguiente));
  $("obsidian").hidden = !page.obsidian || !host.capabilities.openLinks;
  $("obsidian").onclick = () => openInObsidian(page.obsidian);
}

async function openInObsidian(url) {
  const result = await request("ui/open-link", { url });
  say(result && !result.isError ? "" : "Tu asistente no ha abierto Obsidian. Busca allí la nota por su nombre.");
}
