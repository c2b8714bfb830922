// Abre un servidor en el Inspector oficial, dentro de Chromium. Lo prepara .ci/mapa, que deja en
// MAPA_PYTHON el intérprete, en MAPA_CHROMIUM el navegador y en MAPA_NPM los paquetes de npm.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { MAPA_PYTHON, MAPA_CHROMIUM, MAPA_NPM, PATH } = process.env;
const { chromium } = createRequire(join(MAPA_NPM, "package.json"))("playwright-core");
const OFFLINE = [
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  ...["--disable-quic", "--disable-gpu", "--no-proxy-server"],
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
];

export const python = (args, protocolEra = "modern") => ({
  command: MAPA_PYTHON,
  args,
  protocolEra,
  env: { PYTHONPATH: process.cwd() },
});
export const mapa = (folder, era) => python(["-m", "lecciones", "mapa", folder], era);

export const startBrowser = () => chromium.launch({ executablePath: MAPA_CHROMIUM, args: OFFLINE });

// Una carpeta nueva con esos archivos.
export function folder(notes) {
  const root = join(mkdtempSync(join(MAPA_NPM, "prueba-")), "Mis notas");
  mkdirSync(root);
  for (const [file, text] of Object.entries(notes)) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  return root;
}

// El servidor que se escribe en la lección, con esos archivos a su lado.
export function minimo(files) {
  const own = folder(files);
  cpSync("notas_core.py", join(own, "notas_core.py"));
  cpSync("lecciones/mapa/minimo.py", join(own, "mi_mapa.py"));
  return python([join(own, "mi_mapa.py")], "legacy");
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export async function startInspector(mcpServers) {
  const home = mkdtempSync(join(tmpdir(), "mapa-")), config = join(home, "servidores.json");
  writeFileSync(config, JSON.stringify({ mcpServers }));
  const [port, sandboxPort, appPort] = await freePorts(3), token = randomUUID();
  const program = join(MAPA_NPM, "node_modules/.bin/mcp-inspector");
  const inspector = spawn(program, ["--web", "--config", config], {
    stdio: ["ignore", "ignore", "inherit"],
    env: {
      PATH,
      HOME: home,
      HOST: "127.0.0.1",
      CLIENT_PORT: port,
      MCP_SANDBOX_PORT: sandboxPort,
      MCP_APP_ORIGIN_PORT: appPort,
      MCP_INSPECTOR_API_TOKEN: token,
      MCP_AUTO_OPEN_ENABLED: "false",
      MCP_INSPECTOR_SECRET_STORE: "memory",
    },
  });
  process.on("exit", () => {
    inspector.kill();
    rmSync(home, { recursive: true, force: true });
  });
  inspector.unref();
  const url = `http://127.0.0.1:${port}/?MCP_INSPECTOR_API_TOKEN=${token}`;
  for (let tries = 0; !(await fetch(url).catch(() => null)); tries++) {
    if (tries > 300 || inspector.exitCode !== null) throw new Error("El Inspector no arranca.");
    await sleep(200);
  }
  const browser = await startBrowser();
  return { open: (...args) => open(browser, url, ...args), close: () => browser.close() };
}

// Hace lo que haría una persona: conecta, va a Apps, elige la herramienta y la abre.
async function open(browser, url, server, nombre, options = {}) {
  const viewport = { width: 1900, height: 900 };
  const page = await browser.newPage({ viewport, reducedMotion: "reduce", ...options });
  const problems = [], sent = [];  // En sent queda lo que el Inspector envía al servidor.
  page.setDefaultTimeout(90_000);
  page.on("request", (request) => sent.push(request.postData() ?? ""));
  page.on("pageerror", (error) => problems.push(error.message));
  await page.goto(url);
  await page.getByRole("switch", { name: `"${server}"` }).click({ force: true });
  await page.getByText("Apps", { exact: true }).click();
  await page.getByText(/^(Mapa de notas|ver_nota)$/).first().click();
  if (nombre) await page.getByTestId("apps-form").getByRole("textbox").first().fill(nombre);
  await page.getByTestId("open-app").click();
  const outer = page.getByTestId("apps-form").locator("iframe");
  const inner = await outer.contentFrame().locator("iframe").elementHandle();
  const app = await inner.contentFrame();
  const resize = async (width) => {
    await outer.evaluate((frame, px) => (frame.style.width = `${px}px`), width);
    await app.waitForFunction((px) => innerWidth === px, width);
    await app.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  };
  return { page, app, problems, sent, resize };
}
