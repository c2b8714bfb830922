// El dibujo: las notas forman un anillo, y cada una tiene su renglón, por fuera de él.
// Así ninguna etiqueta pisa a otra, y los enlaces van por dentro.

const ROW = 38;  // El alto de un renglón.
const LABEL = 140;  // El ancho que se guarda para una etiqueta, si lo hay.
const DOT = 11;  // Del borde de un botón al centro de su punto.
const FEW_LINKS = 30;  // Con más, las líneas de la vista general se ven tenues.
const KINDS = { in: "la enlaza", both: "se enlazan", out: "enlazada", broken: "enlace roto" };
const LEGEND = { in: "● Entrante", both: "● Mutuo", out: "● Saliente", broken: "◌ Roto" };
let nodes = [];
let links = [];
let centre = null;

// Qué es `node` para `subject`: una clave de KINDS, o "" si no se enlazan.
function relation(subject, node) {
  const joins = (from, to) => links.some((link) => link.from === from && link.to === to);
  if (node.isBroken) return "broken";
  if (joins(subject, node)) return joins(node, subject) ? "both" : "out";
  return joins(node, subject) ? "in" : "";
}

function draw(map, onPress) {
  $("chart").replaceChildren();  // Lo primero: quitar el botón que tiene el foco llama a light().
  const notes = map.notas.map((note) => ({ ...note }));
  const broken = map.rotos.map((titulo) => ({ titulo, isBroken: true }));
  centre = map.centro ? notes[0] : null;
  links = notes.flatMap((from) => from.enlaza_a.map((to) => ({ from, to: notes[to] })));
  links.push(...broken.map((to) => ({ from: centre, to })));
  for (const node of [...notes, ...broken]) node.kind = node === centre ? "centre" : relation(centre, node);
  // Por tipo, y luego por ruta, para que las notas de una carpeta queden juntas.
  const rank = (node) => Object.keys(KINDS).indexOf(node.kind);
  notes.sort((a, b) => rank(a) - rank(b) || a.nombre.localeCompare(b.nombre, "es", { numeric: true }));
  nodes = [...notes, ...broken];

  const most = Math.max(1, ...notes.map((note) => note.entrantes + note.salientes));
  for (const node of nodes) {
    node.words = wordsOf(node, notes);
    node.button = buttonFor(node, most);
    node.button.onclick = () => onPress(node);
  }
  $("chart").append(shape("svg", { "aria-hidden": true }), ...nodes.map((node) => node.button));
  place();
}

// Las palabras de una etiqueta. Si otra nota tiene el mismo título, sigue su ruta.
function wordsOf(node, notes) {
  const words = node.titulo.split(" ");
  const hasNamesake = notes.some((other) => other !== node && other.titulo === node.titulo);
  if (node.isBroken || !hasNamesake) return words;
  const path = node.nombre.replace(/\.\w+$/, "").split("/");
  if (path.at(-1) === node.titulo) path.pop();
  return path.length ? [...words, "·", ...path.join(" / ").split(" ")] : words;
}

function buttonFor(node, most) {
  const label = node.words.join(" ");
  const button = element("button", `node ${node.kind}`);
  button.append(element("span", ""));
  button.title = node.nombre ?? label;
  button.ariaLabel = node.kind in KINDS ? `${label}, ${KINDS[node.kind]}` : label;
  const weight = node.isBroken ? 0.8 : Math.sqrt((node.entrantes + node.salientes) / most);
  button.style.setProperty("--size", 0.5 + weight / 2);
  button.onpointermove = button.onfocus = () => light(node);
  button.onpointerleave = button.onblur = () => light(selected);
  return button;
}

function place() {
  const width = $("chart").clientWidth;
  const ring = nodes.filter((node) => node !== centre);
  const rows = Math.ceil(ring.length / 2);
  const height = Math.max(rows * ROW, Math.min(rows * 70, 240), 90);
  const middle = { x: width / 2, y: height / 2 };
  const radius = Math.max(width * 0.13, Math.min(width * 0.28, width / 2 - LABEL));
  $("chart").classList.toggle("narrow", width < 560);
  $("chart").style.height = `${height}px`;

  if (centre) {
    Object.assign(centre, middle);
    const maxWidth = `${Math.max(radius * 0.8, 26)}px`;
    Object.assign(centre.button.style, { left: "50%", top: "50%", maxWidth });
  }
  // La primera mitad va a la izquierda. Si solo hay una nota y es un destino, a la derecha.
  const isLoneTarget = ring.length === 1 && ["out", "broken"].includes(ring[0].kind);
  const onLeft = isLoneTarget ? 0 : rows;
  placeSide(ring.slice(0, onLeft), -1, middle, radius);
  placeSide(ring.slice(onLeft), 1, middle, radius);
  nodes.forEach(fitLabel);
  for (const link of links) link.shape = arrow(link, middle);
  $("chart").firstChild.replaceChildren(...links.map((link) => link.shape));
  light(selected);
}

// `direction` es -1 para el lado izquierdo, y 1 para el derecho.
function placeSide(side, direction, middle, radius) {
  for (const [row, node] of side.entries()) {
    const level = (row + 0.5) / side.length;
    const reach = radius * Math.sqrt(1 - 0.9 * (2 * level - 1) ** 2);
    node.x = middle.x + direction * reach;
    node.y = level * 2 * middle.y;
    node.button.classList.toggle("left", direction < 0);
    node.button.style.top = `${node.y}px`;
    node.button.style[direction < 0 ? "right" : "left"] = `${middle.x + reach - DOT}px`;
  }
}

// Lo que no cabe se quita por palabras enteras. Se quedan las que distinguen a una nota de otra.
function fitLabel(node) {
  const span = node.button.firstChild;
  const firstDifference = (other) => node.words.findIndex((word, at) => word !== other.words[at]);
  const telling = new Set(nodes.map(firstDifference));
  for (const at of telling) if (node.words[at] === "·") telling.add(at + 1);
  for (let kept = node.words.length; kept > 0; kept--) {
    const shown = node.words.map((word, at) => (at < kept || telling.has(at) ? word : "…"));
    span.textContent = shown.join(" ").replace(/( …)+/g, "…");
    if (span.scrollHeight < span.clientHeight + 8) return;
  }
}

function shape(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

const between = (a, b, t) => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });

// Un enlace del centro es una recta. Los demás se curvan hacia dentro.
function arrow({ from, to }, middle) {
  const spoke = from === centre || to === centre;
  const bend = between(between(from, to, 0.5), middle, spoke ? 0 : 0.5);
  // La punta va a medio camino, donde no se amontona con las de otros enlaces.
  const t = to === centre ? 0.32 : 0.8;
  const a = between(from, bend, t);
  const b = between(bend, to, t);
  const tip = between(a, b, t);
  const angle = (Math.atan2(b.y - a.y, b.x - a.x) * 180) / Math.PI;
  const group = shape("g");
  group.append(
    shape("path", { d: `M${from.x},${from.y} Q${bend.x},${bend.y} ${to.x},${to.y}` }),
    shape("polygon", {
      points: "5,0 -4,4 -4,-4",
      transform: `translate(${tip.x} ${tip.y}) rotate(${angle})`,
    }),
  );
  return group;
}

// Destaca los enlaces de una nota, y apaga los demás. Los colores dicen qué es cada nota para el
// centro o, si no lo hay, para la destacada.
function light(lit) {
  const subject = centre ?? lit;
  const tones = new Map(nodes.map((node) => [node, node === subject ? "" : relation(subject, node)]));
  for (const link of links) {
    const otherEnd = link.from === subject ? link.to : link.from;
    const tone = touches(link, subject) ? tones.get(otherEnd) : "";
    link.shape.setAttribute("class", `link ${tone} ${emphasis(link, lit)}`);
  }
  for (const node of nodes) {
    const isNear = node === lit || links.some((link) => touches(link, node) && touches(link, lit));
    node.button.classList.toggle("dim", lit !== null && !isNear);
    for (const kind in KINDS) node.button.classList.toggle(kind, tones.get(node) === kind);
  }
  const used = Object.keys(LEGEND).filter((kind) => [...tones.values()].includes(kind));
  $("legend").replaceChildren(...used.map((kind) => element("span", kind, LEGEND[kind])));
}

const touches = (link, node) => link.from === node || link.to === node;

function emphasis(link, lit) {
  if (lit) return touches(link, lit) ? "lit" : "dim";
  const standsOut = centre ? touches(link, centre) : links.length < FEW_LINKS;
  return standsOut ? "plain" : "";
}
