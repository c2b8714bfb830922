// Lo poco que el sitio añade a su tema.

// El botón de un cambio copia las líneas tal como deben quedar: sin signos y sin las que se quitan.
function prepareChange(code) {
  const kept = [];
  for (const line of code.querySelectorAll(":scope > span")) {
    const sign = line.textContent[0];
    const text = line.textContent.slice(1) || "\n";
    const gutter = document.createElement("span");
    gutter.className = "signo";
    gutter.textContent = sign === "\n" ? " " : sign;
    line.replaceChildren(gutter, text);
    line.classList.toggle("nueva", sign === "+");
    line.classList.toggle("quitada", sign === "-");
    if (sign !== "-") kept.push(text);
  }
  code.dataset.copy = kept.join("");
}

// En una pantalla estrecha, el menú se abre con un botón, y Esc lo cierra.
function prepareMenu(button, drawer) {
  // Las secciones van desplegadas, porque el teclado no llega a sus títulos.
  for (const toggle of document.querySelectorAll(".md-nav__item--section > .md-nav__toggle")) {
    toggle.checked = true;
  }
  const show = (open) => {
    if (drawer.checked !== open) drawer.click();
  };
  button.addEventListener("click", () => {
    show(!drawer.checked);
    if (drawer.checked) document.querySelector(".md-sidebar--primary a.md-nav__link").focus();
  });
  drawer.addEventListener("change", () => button.setAttribute("aria-expanded", drawer.checked));
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && drawer.checked) {
      show(false);
      button.focus();
    }
  });
}

document.querySelectorAll(".language-diff code").forEach(prepareChange);
prepareMenu(document.getElementById("menu"), document.getElementById("__drawer"));
