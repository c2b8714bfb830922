// Usa el mapa como una persona, dentro del Inspector. Se ejecuta con .ci/mapa.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { folder, mapa, minimo, startInspector } from "./inspector.mjs";

const HTML = "<img src=x onerror=document.title='mal'>";
const LONG = "Una nota con un título tan largo que no cabe en dos renglones de ninguna pantalla";

// La página recibe 24 notas y una cuenta, haya 90 o 2000, y con miles el Inspector va muy lento.
const fans = Array.from({ length: 90 }, (_, n) => [`dias/${n}.md`, `# ${LONG} ${n}\n[[Eje]]`]);
const hard = folder({
  ...Object.fromEntries(fans),
  "Eje.md": `[[Rara]] [[${"x".repeat(90)}]]`,
  "Rara.md": `---\ntitle: "${HTML}"\n---\nDice \`${HTML}\` y [[<b>rota</b>]].`,
  "Sola.md": "Nadie la enlaza.",
});

const inspector = await startInspector({
  modern: mapa("lecciones/boveda/ejemplo", "modern"),
  legacy: mapa(hard, "legacy"),
  vacia: mapa(folder({})),
  minimo: minimo({ "notas/a.md": "Mira [[b]] y [[c]].", "notas/b.md": HTML }),
});
after(inspector.close);

const sees = (app, id, text) => app.locator(`#${id}`, { hasText: text }).waitFor();
const note = (app, name) => app.getByRole("button", { name });
const drawn = (app) => app.locator(".node").evaluateAll((all) => all.map((each) => each.title));
const usedInitialize = ({ sent }) => sent.some((body) => body.includes('"method":"initialize"'));

function scene(title, server, name, script) {
  test(title, async () => {
    const view = await inspector.open(server, name);
    await script(view);
    assert.deepEqual(view.problems, []);
    await view.page.close();
  });
}

async function assertReadable({ app, resize }) {
  for (const width of [360, 760]) {
    await resize(width);
    const boxes = await app.locator(".node span:visible").evaluateAll((all) =>
      all.map((span) => {
        const text = new Range();  // Lo que ocupan las letras, aunque se salgan de su botón.
        text.selectNodeContents(span);
        return text.getBoundingClientRect().toJSON();
      }),
    );
    assert.ok(boxes.length >= 3);
    for (const [at, a] of boxes.entries()) {
      assert.ok(a.left >= 0 && a.right <= width, `una etiqueta se sale a ${width} px`);
      const touches = (b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      assert.ok(!boxes.slice(at + 1).some(touches), `dos etiquetas se pisan a ${width} px`);
    }
    assert.equal(await app.evaluate(() => document.documentElement.scrollWidth), width);
  }
}

scene("versión nueva: dibuja, lee, centra y vuelve", "modern", "Inicio", async (view) => {
  const { app, page } = view;
  await sees(app, "title", "Inicio");
  assert.ok(!usedInitialize(view));
  const first = ["Inicio.md", "Cocina/Gazpacho de verano.md", "Huerto/Calendario de riego.md", "Compost"];
  assert.deepEqual(await drawn(app), first);
  assert.deepEqual(await app.locator(".node.broken").allTextContents(), ["Compost"]);
  await assertReadable(view);

  await note(app, "Calendario de riego, enlazada").click();
  await sees(app, "start", /^Riego los tomates al amanecer/);
  await note(app, "Calendario de riego, enlazada").click();
  await note(app, "Tomates, se enlazan").waitFor();
  await note(app, "Inicio, la enlaza").waitFor();
  // Inicio queda a la izquierda y Tomates a la derecha: solo la flecha que vuelve de esta mira atrás.
  const forward = await app.locator("polygon").evaluateAll((all) => all.map((p) => p.getCTM().a > 0));
  assert.deepEqual(forward.sort(), [false, true, true]);
  await note(app, "Volver").click();
  await sees(app, "title", "Inicio");
  assert.deepEqual(await drawn(app), first);

  for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
  await sees(app, "start", "Un kilo de tomate");
  await page.keyboard.press("Enter");
  await sees(app, "title", "Gazpacho de verano");
  await page.keyboard.press("Escape");
  await sees(app, "title", "Inicio");
  assert.deepEqual(await drawn(app), first);

  const paper = () => app.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), "rgb(255, 255, 255)");
  await page.getByRole("button", { name: /color scheme|theme/i }).click();
  await app.locator('html[style*="dark"]').waitFor();
  assert.match(await paper(), /^rgb\(\d\d, \d\d, \d\d\)$/);  // El tono oscuro lo pone el Inspector.
});

scene("versión antigua: muchas notas, HTML, ningún enlace y un error", "legacy", "Eje", async (view) => {
  const { app, page } = view, requests = [];
  await sees(app, "place", "1–24 de 92");
  assert.ok(usedInitialize(view));
  page.on("request", (request) => request.frame() === app && requests.push(request.url()));
  const first = await drawn(app);
  assert.equal(first.length, 25);
  await assertReadable(view);

  await note(app, "Siguientes").click();
  await sees(app, "place", "25–48 de 92");
  assert.deepEqual((await drawn(app)).filter((label) => first.includes(label)), ["Eje.md"]);
  await note(app, "Anteriores").click();

  await note(app, HTML).click();
  await sees(app, "start", HTML);
  await note(app, "Centrar aquí").click();
  await sees(app, "title", HTML);
  await note(app, "<b>rota</b>, enlace roto").click();
  await sees(app, "start", "no lleva a ninguna nota");
  assert.equal(await app.locator("img, b").count(), 0);

  await app.evaluate(() => centreOn("Sola"));
  await sees(app, "summary", "No tiene enlaces");
  await app.evaluate(() => centreOn("Borrada"));
  await sees(app, "error", "ya no está");
  assert.deepEqual(await drawn(app), ["Sola.md"]);
  assert.deepEqual(requests, []);
});

test("en una ventana de 1280×800, el texto de una nota se ve al pulsarla", async () => {
  const { app, page } = await inspector.open("legacy", "Eje", { viewport: { width: 1280, height: 800 } });
  await app.locator(".node.in").first().click();
  await sees(app, "start", "Eje");
  const { y, height } = await note(app, "Centrar aquí").boundingBox();
  const frame = await page.getByTestId("apps-form").locator("iframe").boundingBox();
  assert.ok(y + height <= Math.min(frame.y + frame.height, 800));
  await page.close();
});

scene("un error al empezar, y una bóveda vacía", "vacia", "Nada", async ({ app }) => {
  await sees(app, "verdict", "No hay ninguna nota que se llame «Nada»");
  await note(app, "Más enlazadas").click();
  await sees(app, "summary", "La bóveda no tiene notas");
  assert.ok(await app.locator("#found").isHidden());
});

scene("la página de mi_mapa.py", "minimo", "a.md", async ({ app }) => {
  await note(app, "c.md").click();
  await sees(app, "texto", "no existe");
  await note(app, "b.md").click();
  await sees(app, "texto", HTML);
});
