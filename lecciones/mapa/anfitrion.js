// Habla con el anfitrión, con JSON-RPC y por postMessage, y dice cuándo falla una llamada.

const SLOW_MS = 8000;
const $ = (id) => document.getElementById(id);
const host = { capabilities: {}, context: {} };
const waiting = new Map();
let lastId = 0;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

// Da el resultado de una petición, o undefined si el anfitrión responde con un error.
function request(method, params) {
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    send({ id: lastId, method, params });
  });
}

// `listeners` dice qué función atiende cada notificación.
async function connect(listeners) {
  listeners["ui/notifications/host-context-changed"] = follow;
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data?.jsonrpc === "2.0") attend(data, listeners);
  });
  const welcome = await request("ui/initialize", {
    appInfo: { name: "mapa", version: "2" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
    protocolVersion: "2026-01-26",
  });
  if (!welcome) return say("Tu asistente no ha aceptado esta página. Pídele el mapa en texto.");
  host.capabilities = welcome.hostCapabilities ?? {};
  follow(welcome.hostContext ?? {});
  send({ method: "ui/notifications/initialized" });  // Sin esto, el resultado no llega nunca.
  new ResizeObserver(askForHeight).observe(document.body);
}

function attend({ id, method, params, result }, listeners) {
  if (!method) {
    waiting.get(id)?.(result);
    waiting.delete(id);
  } else if (id === undefined) {
    listeners[method]?.(params ?? {});
  } else if (method === "ping" || method === "ui/resource-teardown") {
    send({ id, result: {} });
  } else {
    send({ id, error: { code: -32601, message: "Método desconocido" } });
  }
}

// El anfitrión solo envía lo que ha cambiado: su tema, sus colores, su tamaño…
function follow(changes) {
  const { theme, styles, displayMode, availableDisplayModes } = Object.assign(host.context, changes);
  const root = document.documentElement.style;
  if (theme) root.colorScheme = theme;
  for (const [name, value] of Object.entries(styles?.variables ?? {})) root.setProperty(name, value ?? "");
  if (changes.styles?.css?.fonts) document.head.append(element("style", "", styles.css.fonts));
  $("screen").hidden = !availableDisplayModes?.includes("fullscreen");
  $("screen").textContent = displayMode === "fullscreen" ? "Reducir" : "Pantalla completa";
  if (changes.containerDimensions) askForHeight();
}

function askForHeight() {
  const box = host.context.containerDimensions;
  const needed = Math.ceil(document.body.getBoundingClientRect().height);
  const height = Math.min(needed, box?.maxHeight ?? box?.height ?? needed);
  send({ method: "ui/notifications/size-changed", params: { height } });
}

async function toggleFullScreen() {
  const mode = host.context.displayMode === "fullscreen" ? "inline" : "fullscreen";
  const granted = await request("ui/request-display-mode", { mode });
  if (granted) follow({ displayMode: granted.mode });
}

// Así «resume esta nota» funciona en el chat. Al modelo solo le llega el nombre.
let told = null;
function tellModel(name) {
  if (!host.capabilities.updateModelContext || name === told) return;
  told = name;
  const text = `La nota elegida en el mapa es ${JSON.stringify(name)}.`;
  request("ui/update-model-context", { content: name ? [{ type: "text", text }] : [] });
}

// El texto de una nota entra siempre por textContent, que nunca lo lee como HTML.
function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Muestra un aviso o, sin texto, lo quita. Con `retry`, lleva un botón para repetir.
function say(text = "", retry = null) {
  $("message").textContent = text;
  $("error").hidden = !text;
  $("retry").hidden = !retry;
  $("retry").onclick = retry;
}

class Superseded extends Error {}  // La persona ya ha pedido otra cosa.
class Refused extends Error {}  // El servidor ha respondido con un error.
let turn = 0;

// Hace lo que la persona acaba de pedir. `work` recibe la función con la que llama al servidor.
async function attempt(work) {
  const mine = ++turn;
  const retry = () => attempt(work);
  const complain = (text) => mine === turn && say(text, retry);

  async function call(name, args) {
    // No se abandona: quizá el anfitrión está pidiendo permiso, y la respuesta aún sirve.
    const timer = setTimeout(complain, SLOW_MS, "El servidor tarda en responder.");
    const result = await request("tools/call", { name, arguments: args });
    clearTimeout(timer);
    if (mine !== turn) throw new Superseded();
    if (!result) throw new Error("El anfitrión no ha podido hacer la llamada.");
    say();
    if (result.isError) throw new Refused(result.content[0].text.replace(/^Error executing tool \w+:? ?/, ""));
    return result.structuredContent;
  }

  say();
  document.body.ariaBusy = "true";
  try {
    await work(call);
  } catch (error) {
    const cause = error instanceof Refused && error.message;
    complain(cause || "No se ha podido hablar con el servidor. Comprueba que sigue conectado.");
  } finally {
    if (mine === turn) document.body.ariaBusy = "false";
  }
}
