// Une los botones y el teclado con lo que hacen, y saluda al anfitrión.

const PAGE_SIZE = 24;  // El MAX_DRAWN de nucleo.py.
const TYPING_MS = 250;
const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

$("back").onclick = back;
$("home").onclick = () => centreOn("");
$("centre").onclick = () => centreOn(selected.nombre);
$("previous").onclick = () => turnTo(Math.max(map.desde - PAGE_SIZE, 0), $("previous"));
$("more").onclick = () => turnTo(map.siguiente, $("more"));
$("screen").onclick = toggleFullScreen;

let typing;
$("query").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => search($("query").value), TYPING_MS);
};

// Esc cierra lo último que se abrió. Si no hay nada abierto, vuelve al mapa anterior.
function escape() {
  if (!$("found").hidden || $("query").value) {
    attempt(() => closeChoices());
    $("query").focus();
  } else if (selected) {
    const { button } = selected;
    attempt(() => select(null));
    button.focus();
  } else {
    back();
  }
}

function step(distance) {
  const at = nodes.findIndex((node) => node.button === document.activeElement);
  nodes.at(at < 0 ? 0 : (at + distance) % nodes.length).button.focus();
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const usesArrows = target === $("query") || target === $("start") || event.altKey;
  if (key === "Escape") {
    escape();
  } else if (target === $("query") && (key === "Enter" || key === "ArrowDown")) {
    event.preventDefault();
    $("choices").firstChild?.focus();
  } else if (key in STEPS && nodes.length && !usesArrows) {
    event.preventDefault();
    step(STEPS[key]);
  }
});

// La ficha tapa la parte de abajo del dibujo, y la nota que tiene el foco no debe quedar detrás.
function keepFocusInSight() {
  if (!$("chart").contains(document.activeElement)) return;
  const { top, bottom } = document.activeElement.getBoundingClientRect();
  const covered = bottom - $("footer").getBoundingClientRect().top;
  if (covered > 0) scrollBy(0, covered + 4);
  else if (top < 0) scrollBy(0, top - 4);
}
addEventListener("focusin", keepFocusInSight);
new ResizeObserver(keepFocusInSight).observe($("footer"));
addEventListener("resize", () => nodes.length && place());

let asked = {};
connect({
  "ui/notifications/tool-input": (input) => (asked = input.arguments ?? {}),
  "ui/notifications/tool-result": (result) => begin(asked, result),
  "ui/notifications/tool-cancelled": () => {
    $("summary").textContent = "";
    say("La llamada se ha cancelado.", () => begin(asked, {}));
  },
});
