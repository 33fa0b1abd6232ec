// The <lustra-viewer> element. The viewer itself runs in a worker, so that loading never stalls the page.

import { Controls } from "./controls.js";
import { forwardInput } from "./input.js";
import { button, Notices } from "./notices.js";
import { startWorker } from "./workers.js";

/** @import { FromWorker, ToWorker } from "./messages.js" */

/** A context that is lost this often within a minute is given up. */
const MAX_LOSSES = 3;
/** Milliseconds for the browser to restart its GPU process. */
const RECOVERY_WAIT = 1000;
/** What an error is about if the viewer cannot paint it. */
const DISPLAY = "display";

const SWITCHES = ["controls", "auto-rotate", "autoplay"];
const URLS = ["sample", "settings", "environment", "src"];
const ENVIRONMENTS = ["studio", "packshot", "rim", "sky", "none"];

const STYLE = `
  :host { display: block; position: relative; height: 400px; overflow: clip; background: #3a3d44; }
  :host([hidden]) { display: none; }
  :host(:focus:not(:focus-visible)), :host([controls]) { outline: none; }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; touch-action: pan-y; }
  :host([controls]) canvas { touch-action: none; }
  .controls > * { position: absolute; outline: none; pointer-events: none; }
  .notices { position: absolute; left: 12px; bottom: 12px; max-width: min(560px, 100% - 24px); pointer-events: none; }
  .notices > *, button { margin-top: 6px; padding: 10px 12px; border-radius: 6px; background: #26282d; color: #ddd;
    font: 14px system-ui, sans-serif; }
  .notices > :empty { position: absolute; padding: 0; }
  p { margin: 0 0 4px; color: #ff8a80; white-space: pre-line; overflow-wrap: anywhere; }
  button { padding: 4px 10px; border: 1px solid #666; cursor: pointer; pointer-events: auto; }
  .reset { position: absolute; right: 12px; top: 6px; }
  :host([controls]) .reset { display: none; }
  [role="status"]:not(:empty)::before { content: ""; display: inline-block; width: 10px; height: 10px; margin: 0 8px -2px 0;
    border: 2px solid #8dbdf5; border-top-color: transparent; border-radius: 50%; animation: turn 1s linear infinite; }
  @keyframes turn { to { rotate: 1turn; } }`;

/** @type {(attribute: string) => string} */
const propertyOf = (attribute) => attribute.replace(/-(.)/g, (_, letter) => letter.toUpperCase());

export class LustraViewer extends HTMLElement {
  static observedAttributes = [
    ..."alt backend look background exposure tonemap shading pipeline quality up".split(" "),
    ...SWITCHES,
    ...URLS,
  ];

  // Each attribute is a property too.
  static {
    for (const name of this.observedAttributes) {
      const isSwitch = SWITCHES.includes(name);
      Object.defineProperty(this.prototype, propertyOf(name), {
        /** @this {HTMLElement} */
        get() {
          return isSwitch ? this.hasAttribute(name) : this.getAttribute(name);
        },
        /** @this {HTMLElement} @param {unknown} value */
        set(value) {
          if (isSwitch) this.toggleAttribute(name, Boolean(value));
          else if (value === null || value === undefined) this.removeAttribute(name);
          else this.setAttribute(name, String(value));
        },
      });
    }
  }

  /** @type {Worker | undefined} */
  #worker;
  #canvas = document.createElement("canvas");
  #controls = new Controls((message) => this.#send(message));
  #notices = new Notices(
    // With controls, the viewer paints its own errors.
    (about) => about === DISPLAY || !this.hasAttribute("controls"),
    (about) => this.#send({ kind: "fault", about }),
  );
  #reset = button("Reset view", () => this.resetCamera());
  /** When the context was lost. @type {number[]} */
  #losses = [];
  #backend = "";
  #modelName = "";
  /** The last that the element gave itself; a page's own stays. @type {string | null} */
  #label = null;

  constructor() {
    super();
    const style = new CSSStyleSheet();
    style.replaceSync(STYLE);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [style];
    Object.assign(this.#reset, { className: "reset", hidden: true });
    root.append(this.#canvas, this.#controls.root, this.#reset, this.#notices.root);
    forwardInput(this, (message) => this.#send(message));
  }

  /** `webgpu`, `webgl2` or `cpu`, once it draws. */
  get activeBackend() {
    return this.#backend;
  }

  /** Shows the whole model again. */
  resetCamera() {
    if (this.#reset.matches(":focus")) this.focus({ preventScroll: true });
    this.#send({ kind: "reset" });
  }

  #sizes = new ResizeObserver(() => this.#sendSize());
  #sight = new IntersectionObserver((changes) => {
    changes.forEach((change) => this.#send({ kind: "visible", visible: change.isIntersecting }));
  });

  connectedCallback() {
    // One that a page set before this class was defined hides the class's.
    for (const property of LustraViewer.observedAttributes.map(propertyOf).filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, property);
      Reflect.deleteProperty(this, property);
      Reflect.set(this, property, value);
    }
    if (!this.hasAttribute("tabindex")) this.tabIndex = 0;
    this.role ??= "application";
    this.ariaRoleDescription ??= "3D viewer";
    this.#relabel();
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
    if (name === "controls") this.#notices.update();
    if (name === "alt") this.#relabel();
    else if (name === "backend") this.#giveCanvas();
    else this.#sendAttribute(name, value);
  }

  #relabel() {
    if (this.ariaLabel === this.#label) this.ariaLabel = this.#label = this.getAttribute("alt") ?? (this.#modelName || "3D model");
  }

  #start() {
    this.ariaBusy = "true";
    this.#notices.clear();
    this.#notices.status = "Starting the viewer…";
    this.#worker = startWorker("worker.js");
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = (event) => this.#receive({ kind: "crashed", text: event.message ?? "worker.js did not load" });
    this.#giveCanvas();
    for (const name of LustraViewer.observedAttributes) {
      if (name !== "alt" && name !== "backend" && this.hasAttribute(name)) this.#sendAttribute(name, this.getAttribute(name));
    }
  }

  #stop() {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#controls.show([]);
    this.#reset.hidden = true;
  }

  /** @type {(message: ToWorker, transfer?: Transferable[]) => void} */
  #send(message, transfer = []) {
    this.#worker?.postMessage(message, transfer);
  }

  /** @type {(name: string, value: string | null) => void} */
  #sendAttribute(name, value) {
    const isUrl = URLS.includes(name) && !(name === "environment" && ENVIRONMENTS.includes(value ?? ""));
    if (!isUrl) this.#send({ kind: "set", name, value });
    else if (!value) this.#send({ kind: "set", name, value: null });
    else if (!URL.canParse(value, document.baseURI)) this.#send({ kind: "fault", about: name, message: `${name} is not a URL: ${value}` });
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
        [this.#backend, this.#notices.status] = [message.text, ""];
        return this.#judge(DISPLAY, undefined);
      case "progress":
        this.#notices.status = message.text;
        return;
      case "settled":
        this.ariaBusy = String(!message.settled);
        return;
      case "cursor":
        this.#canvas.style.cursor = message.text;
        return;
      case "controls":
        return this.#controls.show(JSON.parse(message.text));
      case "strayed":
        this.#reset.hidden = message.text !== "true";
        return;
      case "shown": {
        const { name, triangles, warnings } = message;
        this.#modelName = name;
        this.#relabel();
        return this.dispatchEvent(new CustomEvent("load", { detail: { name, triangles, warnings } }));
      }
      case "fault":
        return this.#judge(message.about, message.message);
      case "lost":
        return this.#recover();
      case "unusable":
        return this.#giveUp(`Nothing can be drawn: ${message.text}.`);
      case "crashed":
        this.#stop();
        return this.#giveUp(`The viewer has stopped; reload the page. ${message.text}`);
      case "choose":
        return this.#choose(message.text === "folder");
      case "copy":
        return this.#copy(message.text);
      case "save": {
        const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(message.file), download: message.name });
        link.click();
        return setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
      }
    }
  }

  #recover() {
    this.ariaBusy = "true";
    this.#losses = [...this.#losses.filter((time) => Date.now() - time < 60_000), Date.now()];
    if (this.#losses.length >= MAX_LOSSES) return this.#giveUp("The graphics context keeps being lost; reload the page.");
    this.#notices.status = "The graphics context was lost. Restoring it…";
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

  /** @param {string} message */
  #giveUp(message) {
    this.#notices.status = "";
    this.#judge(DISPLAY, message);
  }

  /** @type {(about: string, message: string | undefined) => void} */
  #judge(about, message) {
    this.#notices.judge(about, message);
    if (message !== undefined) this.dispatchEvent(new CustomEvent("error", { detail: { message } }));
  }
}

if (!customElements.get("lustra-viewer")) customElements.define("lustra-viewer", LustraViewer);
