// Un sustituto de anfitrión, con los defectos que se cuentan de los de verdad: no le pasa
// structuredContent a la página, limita su alto a 500 px, y falla o tarda cuando se le pide.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

export const HEIGHT = 500;

// Un cliente MCP por stdio: una línea de JSON por mensaje.
async function connect({ command, args, env }) {
  const server = spawn(command, args, { env, stdio: ["pipe", "pipe", "ignore"] });
  const waiting = [];
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  const ask = (method, params) => new Promise((done) => send({ id: waiting.push(done), method, params }));
  createInterface(server.stdout).on("line", (line) => {
    const { id, result } = JSON.parse(line);
    waiting[id - 1]?.(result);
  });
  const clientInfo = { name: "sustituto", version: "1" };
  await ask("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  return { ask, stop: () => server.stdin.end() };
}

export async function open(browser, server, name, args, { width = 760, welcome = {} } = {}) {
  const client = await connect(server);
  const { tools } = await client.ask("tools/list");
  const { resourceUri } = tools.find((tool) => tool.name === name)._meta.ui;
  const { contents } = await client.ask("resources/read", { uri: resourceUri });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(30_000);
  const post = (message) =>
    page.evaluate((data) => frames[0].postMessage(data, "*"), { jsonrpc: "2.0", ...message });
  // `before` se ejecuta antes de cada llamada. Si lanza un error, la llamada falla.
  const host = { page, post, received: [], problems: [], before: async () => {} };
  page.on("pageerror", (error) => host.problems.push(error.message));

  const replies = {
    "ui/initialize": () => welcome,
    "ui/request-display-mode": ({ mode }) => ({ mode }),
    "tools/call": (params) => host.before().then(() => client.ask("tools/call", params)),
  };
  await page.exposeFunction("toHost", async (message) => {
    const { id, method, params } = message;
    host.received.push(message);
    if (method === "ui/notifications/initialized") {
      await post({ method: "ui/notifications/tool-input", params: { arguments: args } });
      const { content, isError } = await client.ask("tools/call", { name, arguments: args });
      await post({ method: "ui/notifications/tool-result", params: { content, isError } });
    } else if (method && id !== undefined) {
      try {
        await post({ id, result: (await replies[method]?.(params)) ?? {} });
      } catch {
        await post({ id, error: { code: -32000, message: "Failed to fetch" } });
      }
    }
  });
  await page.setContent(`<iframe sandbox="allow-scripts" width=${width} height=${HEIGHT}></iframe>`);
  await page.evaluate((html) => {
    addEventListener("message", ({ data }) => toHost(data));
    document.querySelector("iframe").srcdoc = html;
  }, contents[0].text);
  host.app = page.frameLocator("iframe");
  host.close = () => page.close().then(client.stop);
  return host;
}
