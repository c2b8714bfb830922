// Ir de un mapa a otro. Cada paso pregunta al servidor, porque una nota puede haberse borrado o
// hecho privada desde la última vez. Por eso se recuerda por dónde has pasado, pero no qué había.

const OVERVIEW = { nombre: "", desde: 0 };
const GONE = "Una nota ya no está, así que el mapa se ha actualizado.";
let map = null;
let trail = [];  // Los sitios a los que lleva Volver, y la nota por la que saliste de cada uno.

const here = () => ({ nombre: map?.centro ?? "", desde: map?.desde ?? 0 });

// El resultado de una llamada, o null si el servidor la rechaza.
function unlessRefused(calling) {
  return calling.catch((error) => {
    if (error instanceof Refused) return null;
    throw error;
  });
}

// El mapa de ese sitio, o null si su nota ya no está. Si ha perdido páginas, da la primera.
async function fetchMap(call, { nombre, desde }) {
  const found = await unlessRefused(call("ver_mapa", { nombre, desde }));
  return !found && desde ? fetchMap(call, { nombre, desde: 0 }) : found;
}

function show(fresh) {
  map = fresh;
  selected = null;
  $("title").textContent = map.centro ? map.notas[0].titulo : "Las notas más enlazadas";
  $("summary").textContent = summary();
  $("warnings").textContent = map.avisos.join(" ");
  $("back").disabled = !trail.length;
  $("view").hidden = !map.notas.length;
  closeChoices();
  showPages();
  draw(map, press);
  select(null);
  scrollTo(0, 0);
}

function summary() {
  const howToLink = "Para enlazar una nota, escribe [[su nombre]] en otra.";
  if (!map.en_la_boveda) return "La bóveda no tiene notas. Guarda un archivo .md en su carpeta y pulsa Más enlazadas.";
  if (!map.notas.length) return `Ninguna nota enlaza a otra. ${howToLink} Puedes buscar cualquiera por su nombre.`;
  if (!map.centro) return "Señala una para ver sus enlaces con las demás.";
  return map.total ? degree(map.notas[0]) : `No tiene enlaces. ${howToLink}`;
}

function showPages() {
  const last = map.siguiente ?? map.total;
  $("pages").hidden = !map.fuera;
  $("place").textContent = `${map.desde + 1}–${last} de ${map.total.toLocaleString("es")}`;
  $("previous").disabled = !map.desde;
  $("more").disabled = map.siguiente === null;
}

// Lleva el foco a esa nota o, si no está en el mapa, a la primera.
function focusOn(name) {
  const node = nodes.find((each) => name && each.nombre === name) ?? nodes[0];
  (node?.button ?? $("title")).focus();
}

function centreOn(nombre) {
  attempt(async (call) => {
    const fresh = await fetchMap(call, { nombre, desde: 0 });
    if (!fresh) return refresh(call);
    if (map && fresh.centro !== map.centro) trail.push({ ...here(), exit: nombre });
    show(fresh);
    focusOn(nombre);
  });
}

// Cambiar de página no cuenta para Volver.
function turnTo(desde, button) {
  attempt(async (call) => {
    const fresh = await fetchMap(call, { ...here(), desde });
    if (!fresh) return refresh(call);
    show(fresh);
    if (button.disabled || $("pages").hidden) focusOn();
  });
}

// Muestra el último de esos sitios que aún existe. Dice si era el último de todos.
async function returnTo(call, places) {
  const left = [...places];
  let place;
  let fresh = null;
  while (!fresh && left.length) {
    place = left.pop();
    fresh = await fetchMap(call, place);
  }
  const isIntact = fresh !== null && left.length === places.length - 1;
  fresh ??= await call("ver_mapa", OVERVIEW);
  trail = left;
  show(fresh);
  focusOn(place.exit);
  return isIntact;
}

function back() {
  if (!trail.length) return;
  attempt(async (call) => {
    if (!(await returnTo(call, trail))) say(GONE);
  });
}

async function refresh(call) {
  await returnTo(call, [...trail, here()]);
  say(GONE);
}

// Lo primero que se ve: el resultado de la llamada que hizo el modelo con esos argumentos.
function begin({ nombre, desde }, result) {
  if (result.structuredContent && !result.isError) return show(result.structuredContent);
  // Hay anfitriones que no le pasan structuredContent a la página. Si lo pide ella, sí le llega.
  $("summary").textContent = "";
  attempt(async (call) => {
    const fresh = await fetchMap(call, { nombre: nombre ?? "", desde: desde ?? 0 });
    if (fresh || !nombre) return show(fresh ?? (await call("ver_mapa", OVERVIEW)));
    const found = await call("buscar_en_mapa", { texto: nombre.slice(0, 200) });
    const advice = found.notas.length ? "¿Es una de estas?" : "Busca otra, o pulsa Más enlazadas.";
    offer(`${found.problema ?? ""} ${advice}`, found.notas);
  });
}

function search(texto) {
  attempt(async (call) => {
    if (!texto.trim()) return closeChoices(texto);
    const { notas, total } = await call("buscar_en_mapa", { texto });
    if (!total) return offer("Ninguna nota tiene un nombre así.", []);
    const cut = total > notas.length ? ` Van las ${notas.length} primeras: escribe más para afinar.` : "";
    offer(`${count(total, "nota", "notas")} con un nombre igual o parecido.${cut}`, notas);
  });
}

function offer(verdict, notes) {
  const buttons = notes.map(({ nombre, titulo }) => {
    const button = element("button", "", `${titulo} `);
    button.append(element("small", "", nombre));
    button.onclick = () => centreOn(nombre);
    return button;
  });
  $("verdict").textContent = verdict;
  $("choices").replaceChildren(...buttons);
  $("found").hidden = false;
}

function closeChoices(typed = "") {
  $("query").value = typed;
  $("choices").replaceChildren();
  $("verdict").textContent = "";
  $("found").hidden = true;
}
