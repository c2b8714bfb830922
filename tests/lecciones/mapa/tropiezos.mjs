// Lo que puede salirle mal a una persona, en el sustituto de anfitrión. Se ejecuta con .ci/mapa.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { folder, mapa, minimo, startBrowser } from "./inspector.mjs";
import { HEIGHT, open } from "./sustituto.mjs";

const browser = await startBrowser();
after(() => browser.close());

const SMALL = { "Uno.md": "Va a [[Dos]] y a [[Secreta]].", "Dos.md": "A [[Tres]].", "Tres.md": "Fin.", "Secreta.md": "x" };
const fans = Array.from({ length: 187 }, (_, n) => [`Día ${n + 1}.md`, `El día ${n + 1} miré el [[Eje]].`]);
const HUB = { ...Object.fromEntries(fans), "Eje.md": "El centro." };

// Abre el mapa de `nombre` sobre esas notas, y le pasa a `script` con qué mirarlo y tocarlo.
function scene(title, notes, nombre, script, options) {
  test(title, async () => {
    const root = folder(notes);
    const host = await open(browser, mapa(root), "ver_mapa", { nombre }, options);
    const { app, page } = host;
    const tools = {
      root,
      host,
      sees: (id, text) => app.locator(`#${id}:visible`, { hasText: text }).waitFor(),
      button: (name) => app.getByRole("button", { name }),
      labels: () => app.locator(".node:not(.centre)").allTextContents(),
      everything: () => app.locator("body").evaluate((body) => body.outerHTML.split("<script")[0]),
      keys: async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      },
    };
    try {
      await script({ ...host, ...tools });
      assert.deepEqual(host.problems, []);
    } finally {
      await host.close();
    }
  });
}

// Está dentro del marco, y no hay nada encima.
async function assertInSight(locator) {
  const isInSight = (element, height) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const onTop = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return top >= 0 && bottom <= height && element.contains(onTop);
  };
  await locator.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  assert.ok(await locator.evaluate(isInSight, HEIGHT), `no se ve ${locator}`);
}

scene("Volver no muestra una nota que se ha hecho privada", SMALL, "Uno", async (view) => {
  const { root, sees, button, everything } = view;
  await button("Dos, enlazada").dblclick();
  await sees("title", "Dos");
  writeFileSync(join(root, "Secreta.md"), "#privado");
  await button("Volver").click();
  await button("Secreta, enlace roto").waitFor();
  assert.doesNotMatch(await everything(), /Secreta\.md/);

  await button("Dos, enlazada").dblclick();
  await sees("title", "Dos");
  writeFileSync(join(root, "Uno.md"), "#privado [[Dos]]");
  await button("Volver").click();
  await sees("title", "Las notas más enlazadas");
  await sees("message", "ya no está");
  assert.doesNotMatch(await everything(), /Uno/);
});

scene("pulsar una nota borrada actualiza el mapa", SMALL, "Uno", async ({ root, sees, button }) => {
  await sees("title", "Uno");
  rmSync(join(root, "Dos.md"));
  await button("Dos, enlazada").click();
  await button("Dos, enlace roto").waitFor();
  await sees("message", "ya no está");
});

scene("el foco siempre se ve, y vuelve a la nota de la que saliste", HUB, "Eje", async (view) => {
  const { app, sees, button, keys } = view;
  const focused = app.locator(":focus");
  await button(/^Eje$/).focus();
  await keys("Enter", "ArrowUp", "Enter");
  const name = await focused.getAttribute("title");
  await sees("start", "miré el Eje");
  await assertInSight(focused);
  await button("Centrar aquí").focus();
  await keys("Escape");
  assert.equal(await focused.getAttribute("title"), name);
  await keys("Enter", "Enter");
  await sees("title", "Día");
  await assertInSight(focused);
  await keys("Escape");
  await sees("title", "Eje");
  assert.equal(await focused.getAttribute("title"), name);
  await assertInSight(focused);
  assert.equal(await focused.evaluate((each) => getComputedStyle(each).outlineStyle), "solid");
});

for (const width of [360, 760]) {
  scene(`el texto de una nota se ve sin desplazarse, a ${width} px`, HUB, "Eje", async (view) => {
    await view.button("Día 1, la enlaza").click();
    await view.sees("start", "El día 1");
    await assertInSight(view.app.locator("#start"));
    await assertInSight(view.button("Centrar aquí"));
  }, { width });
}

const TWINS = { "Casa/Ideas.md": "", "Trabajo/Ideas.md": "", "Gazpacho.md": "" };
for (const [name, verdict, choice, title] of [
  ["Gaspacho", "No hay ninguna nota que se llame «Gaspacho». ¿Es una de estas?", "Gazpacho.md", "Gazpacho"],
  ["Ideas", "Hay varias notas que se llaman «Ideas». ¿Es una de estas?", "Trabajo/Ideas.md", "Ideas"],
  ["zzz", "Busca otra", "Más enlazadas", "Las notas más enlazadas"],
]) {
  scene(`«${name}» recibe una frase y una salida`, TWINS, name, async ({ sees, button, everything }) => {
    await sees("verdict", verdict);
    assert.doesNotMatch(await everything(), /Error executing|listar_notas/);
    await button(choice).click();
    await sees("title", title);
    await sees("summary", "[[su nombre]]");
  });
}

scene("una bóveda vacía dice qué hacer, y funciona", {}, "", async ({ root, sees, button }) => {
  await sees("summary", "Guarda un archivo .md en su carpeta y pulsa Más enlazadas");
  writeFileSync(join(root, "Primera.md"), "");
  await button("Más enlazadas").click();
  await sees("summary", "Ninguna nota enlaza a otra");
});

scene("entre 187 vecinas hay un buscador, y las páginas no son historia", HUB, "Eje", async (view) => {
  const { app, sees, button, keys } = view;
  await sees("place", "1–24 de 187");
  await button("Siguientes").click();
  await sees("place", "25–48 de 187");
  assert.ok(await button("Volver").isDisabled());
  await app.getByRole("searchbox").fill("dia 150");
  await sees("verdict", "1 nota");
  await keys("Enter", "Enter");
  await sees("title", "Día 150");
  await button("Volver").click();
  await sees("place", "25–48 de 187");
  await button("Anteriores").click();
  await sees("place", "1–24 de 187");
});

const LONG = `---\n---\n\`\`\`\ncódigo\n\`\`\`\n> [!tip] Ojo\n> Vale 2**3 y a[i](x).\n\n---\n\n${"Una frase más. ".repeat(40)}Y la última.`;
scene("se lee la primera prosa, y se puede seguir", { "Larga.md": LONG }, "Larga", async (view) => {
  await view.button(/^Larga$/).click();
  await view.sees("start", /^Ojo\nVale 2\*\*3 y a\[i\]\(x\)\.\nUna frase más/);
  await view.button("Seguir leyendo").click();
  await view.sees("start", "Y la última.");
  assert.ok(await view.button("Seguir leyendo").isHidden());
});

scene("una llamada que falla o se cuelga se puede repetir", SMALL, "Uno", async (view) => {
  const { app, host, sees, button } = view;
  await sees("title", "Uno");
  host.before = () => Promise.reject();
  await button("Dos, enlazada").click();
  await sees("message", "No se ha podido hablar con el servidor");
  host.before = () => new Promise(() => {});
  await button("Reintentar").click();
  await sees("message", "tarda en responder");
  host.before = async () => {};
  await button("Reintentar").click();
  await sees("start", "A Tres.");
  assert.ok(await app.locator("#error").isHidden());
});

const TITLE = "Función de densidad de probabilidad de una variable continua";
const ALIKE = { [`Apuntes/${TITLE}.md`]: "[[E]]", [`Exámenes/${TITLE}.md`]: "[[E]]", [`${TITLE} normal.md`]: "[[E]]", "E.md": "" };
scene("a 360 px se corta por palabras, y dos notas no se confunden", ALIKE, "E", async (view) => {
  await view.sees("title", /^E$/);
  const labels = await view.labels();
  const words = `${TITLE} normal · Apuntes Exámenes`.split(" ");
  assert.equal(new Set(labels).size, 3);
  for (const label of labels) assert.match(label, /^Función.*…/);
  for (const word of labels.join(" ").split(/[… ]+/)) assert.ok(words.includes(word), word);
}, { width: 360 });

const MUTUAL = { "A.md": "[[B]] [[C]]", "B.md": "[[A]]", "C.md": "", "Índice.md": "[[A]] [[B]] [[C]]" };
scene("la vista general dice la verdad", MUTUAL, "", async ({ app, sees, button, labels }) => {
  await sees("summary", "Señala una");
  assert.deepEqual(await labels(), ["A", "B", "C"]);
  assert.equal(await app.locator("#legend").textContent(), "");
  await button(/^A$/).hover();
  await sees("legend", /^● Mutuo● Saliente$/);
  assert.equal(await app.locator(".link.both polygon:visible").count(), 2);
  assert.deepEqual(await app.locator(".node.both, .node.out").allTextContents(), ["B", "C"]);
});

const VAULT = { ...SMALL, ".obsidian/app.json": "{}" };
const welcome = {
  hostCapabilities: { updateModelContext: { text: {} }, openLinks: {} },
  hostContext: {
    availableDisplayModes: ["inline", "fullscreen"],
    containerDimensions: { maxHeight: 200 },
    styles: { variables: { "--color-background-primary": "rgb(1, 2, 3)", "--font-sans": "serif" } },
  },
};
scene("usa lo que el anfitrión ofrece", VAULT, "Uno", async ({ app, received, button }) => {
  const last = (method) => received.findLast((message) => message.method === method).params;
  await button("Dos, enlazada").click();
  await button("Abrir en Obsidian").click();
  await button("Pantalla completa").click();
  await button("Reducir").waitFor();
  assert.deepEqual(last("ui/initialize").appCapabilities.availableDisplayModes, ["inline", "fullscreen"]);
  const text = 'La nota elegida en el mapa es "Dos.md".';
  assert.deepEqual(last("ui/update-model-context"), { content: [{ type: "text", text }] });
  assert.equal(last("ui/open-link").url, "obsidian://open?vault=Mis%20notas&file=Dos.md");
  assert.equal(last("ui/notifications/size-changed").height, 200);
  const look = (body) => [getComputedStyle(body).backgroundColor, getComputedStyle(body).fontFamily];
  assert.deepEqual(await app.locator("body").evaluate(look), ["rgb(1, 2, 3)", "serif"]);
}, { welcome });

scene("y no pide lo que no ofrece", VAULT, "Uno", async ({ received, sees, button }) => {
  await button("Dos, enlazada").click();
  await sees("start", "A Tres.");
  assert.equal(await button(/Obsidian|Pantalla/).count(), 0);
  assert.ok(!received.some(({ method }) => method === "ui/update-model-context"));
});

test("la página de mi_mapa.py dibuja, y responde al anfitrión", async () => {
  const server = minimo({ "notas/a.md": "Mira [[b]].", "notas/b.md": "Soy b." });
  const { app, post, received, problems, close } = await open(browser, server, "ver_nota", { nombre: "a.md" });
  try {
    await app.getByText("Mira [[b]].", { exact: true }).waitFor();
    await post({ id: "uno", method: "ping" });
    await post({ id: "dos", method: "ui/resource-teardown", params: {} });
    await app.getByRole("button", { name: "b.md" }).click();
    await app.getByText("Soy b.").waitFor();
    assert.deepEqual(received.filter(({ result }) => result).map(({ id }) => id), ["uno", "dos"]);
    assert.deepEqual(problems, []);
  } finally {
    await close();
  }
});
