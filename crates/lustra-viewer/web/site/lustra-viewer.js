// The <lustra-viewer> element. The viewer itself runs in a worker, so that loading never stalls the page.

import { forwardInput } from "./input.js";

/** @import { FromWorker, ToWorker } from "./messages.js" */

/** A context that is lost this often within a minute is given up. */
const MAX_LOSSES = 3;
/** Milliseconds for the browser to restart its GPU process. */
const RECOVERY_WAIT = 1000;

const STYLE = `
  :host { display: block; position: relative; height: 400px; overflow: hidden; background: #3a3d44; }
  :host([hidden]) { display: none; }
  :host(:focus:not(:focus-visible)), :host([controls]) { outline: none; }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; touch-action: none; }
  div { position: absolute; left: 12px; bottom: 12px; max-width: min(560px, 100% - 48px); padding: 10px 12px;
    border-radius: 6px; background: #26282d; color: #ddd; font: 14px system-ui, sans-serif; pointer-events: none; }
  div:empty { display: none; }
  div[role="alert"] { color: #ff8a80; }
  div[role="status"]::before { content: ""; display: inline-block; width: 10px; height: 10px; margin: 0 8px -2px 0;
    border: 2px solid #8dbdf5; border-top-color: transparent; border-radius: 50%; animation: turn 1s linear infinite; }
  @keyframes turn { to { rotate: 1turn; } }`;

export class LustraViewer extends HTMLElement {
  static observedAttributes =
    "backend controls background exposure tonemap shading pipeline quality up auto-rotate environment src".split(" ");

  /** @type {Worker | undefined} */
  #worker;
  #canvas = document.createElement("canvas");
  #message = document.createElement("div");
  /** When the context was lost. @type {number[]} */
  #losses = [];
  #backend = "";

  constructor() {
    super();
    const style = new CSSStyleSheet();
    style.replaceSync(STYLE);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [style];
    root.append(this.#canvas, this.#message);
    forwardInput(this, (message) => this.#send(message));
  }

  /** `webgpu` or `webgl2`, once it draws. */
  get activeBackend() {
    return this.#backend;
  }

  #sizes = new ResizeObserver(() => this.#sendSize());
  #sight = new IntersectionObserver((changes) => {
    changes.forEach((change) => this.#send({ kind: "visible", visible: change.isIntersecting }));
  });

  connectedCallback() {
    if (!this.hasAttribute("tabindex")) this.tabIndex = 0;
    this.#start();
    this.#sizes.observe(this);
    this.#sight.observe(this);
  }

  disconnectedCallback() {
    this.#stop();
    this.#sizes.disconnect();
    this.#sight.disconnect();
  }

  /** @type {(name: string, before: string | null, value: string | null) => void} */
  attributeChangedCallback(name, before, value) {
    if (!this.#worker || value === before) return;
    if (name === "backend") this.#giveCanvas();
    else this.#sendAttribute(name, value);
  }

  #start() {
    this.ariaBusy = "true";
    this.#show("Starting the viewer…", "status");
    // A worker must come from the page's own origin, but may import from any.
    const own = new URL("worker.js", import.meta.url);
    const importer = new Blob([`import ${JSON.stringify(own)};`], { type: "text/javascript" });
    this.#worker = new Worker(own.origin === location.origin ? own : URL.createObjectURL(importer), { type: "module" });
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = (event) => this.#receive({ kind: "crashed", text: event.message ?? "worker.js did not load" });
    this.#giveCanvas();
    for (const name of LustraViewer.observedAttributes) {
      if (name !== "backend" && this.hasAttribute(name)) this.#sendAttribute(name, this.getAttribute(name));
    }
  }

  #stop() {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  /** @type {(message: ToWorker, transfer?: Transferable[]) => void} */
  #send(message, transfer = []) {
    this.#worker?.postMessage(message, transfer);
  }

  /** @type {(name: string, value: string | null) => void} */
  #sendAttribute(name, value) {
    const isUrl = name === "src" || (name === "environment" && value !== "studio" && value !== "none");
    if (!isUrl) this.#send({ kind: "set", name, value });
    else if (!value) this.#send({ kind: "set", name, value: null });
    else if (!URL.canParse(value, document.baseURI)) this.#fail(`${name} is not a URL: ${value}`);
    else this.#send({ kind: "set", name, value: new URL(value, document.baseURI).href });
  }

  #sendSize() {
    const [width, height] = [this.clientWidth, this.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    this.#send({ kind: "size", width, height, scale: devicePixelRatio });
  }

  /** A canvas takes one context for good, so each display gets a new one. */
  #giveCanvas() {
    const fresh = document.createElement("canvas");
    this.#canvas.replaceWith(fresh);
    this.#canvas = fresh;
    const canvas = fresh.transferControlToOffscreen();
    this.#sendSize();
    this.#send({ kind: "canvas", canvas, backend: this.getAttribute("backend") ?? "auto" }, [canvas]);
  }

  /** @param {FromWorker} message */
  #receive(message) {
    switch (message.kind) {
      case "backend":
        this.#backend = message.text;
        return this.#clearStatus();
      case "progress":
        return message.text ? this.#show(message.text, "status") : this.#clearStatus();
      case "settled":
        this.ariaBusy = String(!message.settled);
        return;
      case "cursor":
        this.#canvas.style.cursor = message.text;
        return;
      case "shown": {
        const { name, triangles, warnings } = message;
        if (this.#message.role === "alert") this.#show("", "status");
        return this.dispatchEvent(new CustomEvent("load", { detail: { name, triangles, warnings } }));
      }
      case "failed":
        // With controls, the viewer shows its own errors.
        return this.#fail(message.text, !this.hasAttribute("controls"));
      case "lost":
        return this.#recover();
      case "unusable":
        return this.#fail(`Nothing can be drawn: ${message.text}.`);
      case "crashed":
        this.#stop();
        return this.#fail(`The viewer has stopped; reload the page. ${message.text}`);
      case "choose":
        return this.#choose(message.text === "folder");
      case "copy":
        return this.#copy(message.text);
      case "save": {
        const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(message.png), download: message.name });
        link.click();
        return setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
      }
    }
  }

  #recover() {
    this.ariaBusy = "true";
    this.#losses = [...this.#losses.filter((time) => Date.now() - time < 60_000), Date.now()];
    if (this.#losses.length >= MAX_LOSSES) return this.#fail("The graphics context keeps being lost; reload the page.");
    this.#show("The graphics context was lost. Restoring it…", "status");
    setTimeout(() => this.#worker && this.#giveCanvas(), RECOVERY_WAIT);
  }

  /** @param {boolean} folder */
  #choose(folder) {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, webkitdirectory: folder });
    input.onchange = () => {
      const files = new Map([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
      this.#send({ kind: "open", files });
    };
    input.click();
  }

  /** @param {string} text */
  async #copy(text) {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      prompt("This page may not write to the clipboard. Copy from here:", text);
    }
  }

  /** @type {(text: string, role: "status" | "alert") => void} */
  #show(text, role) {
    this.#message.role = role;
    this.#message.textContent = text;
  }

  #clearStatus() {
    if (this.#message.role === "status") this.#message.textContent = "";
  }

  /** @type {(message: string, visibly?: boolean) => void} */
  #fail(message, visibly = true) {
    if (visibly) this.#show(message, "alert");
    this.dispatchEvent(new CustomEvent("error", { detail: { message } }));
  }
}

if (!customElements.get("lustra-viewer")) customElements.define("lustra-viewer", LustraViewer);
