// Runs the viewer for one element: passes it messages, asks it for frames, and runs its errands.

import init, { openDisplay, Viewer } from "./viewer.js";
import { Loading, sideFile } from "./loading.js";
import { glyph, present } from "./painting.js";
import { offered } from "./reading.js";
import { Refining } from "./refining.js";
import { textOf } from "./workers.js";

/** @import { FromRefiner, FromWorker, Sources, Told, ToWorker } from "./messages.js" */
/** @import { Job } from "./viewer.js" */

/** Attributes that refine a look or a settings file, whichever is set first. */
const REFINING = ["background", "environment", "exposure", "pipeline", "shading", "tonemap", "up"];

/** @type {(message: FromWorker) => void} */
const post = (message) => postMessage(message);
/** @type {(kind: Told, text: string) => void} */
const tell = (kind, text) => post({ kind, text });
/** @type {(error: unknown) => void} */
const crash = (error) => tell("crashed", textOf(error));

/** @type {Viewer} */
let viewer;
let size = { width: 0, height: 0, scale: 1 };
let [visible, frameIsDue, settled, timer, backend] = [true, false, false, 0, ""];
/** @type {OffscreenCanvas | undefined} */
let canvas;
/** A canvas that has its WebGPU context. @type {OffscreenCanvas | undefined} */
let unwatched;
/** @type {Promise<void> | undefined} */
let font;
/** @type {Map<string, string | null>} */
const attributes = new Map();
/** What is being loaded, by the attribute that names such a file. @type {Map<string, AbortController>} */
const loads = new Map();
/** The files that are shown. @type {Sources} */
const sources = {};

/** @param {FromRefiner} answer */
function takeDrawing(answer) {
  if ("error" in answer) viewer.failedToDraw(answer.ticket, answer.error);
  else viewer.drawn(answer.ticket, answer.share, answer.width, answer.pixels);
  requestFrame();
}

// A draft must not wait for a step of a better picture.
const [drafts, stills] = [new Refining(takeDrawing), new Refining(takeDrawing)];

function requestFrame() {
  clearTimeout(timer);
  if (!frameIsDue) requestAnimationFrame(drawFrame);
  frameIsDue = true;
}

/** The viewer learns of a lost WebGPU device in its next frame, which a picture at rest would never ask for. */
function watchDevice() {
  /** @type {any} */
  const context = unwatched?.getContext("webgpu");
  const device = context?.getConfiguration?.()?.device;
  device?.lost.then(requestFrame);
  if (device) unwatched = undefined;
}

function drawFrame() {
  frameIsDue = false;
  const drawable = visible && size.width > 0 && size.height > 0;
  const wait = drawable ? viewer.frame(size.width, size.height, size.scale) : undefined;
  if (wait !== undefined && wait < 10) requestFrame();
  else if (wait !== undefined) timer = setTimeout(requestFrame, wait);
  if (drawable) watchDevice();
  if (settled !== viewer.isSettled()) post({ kind: "settled", settled: (settled = !settled) });
}

function refineByAttributes() {
  REFINING.filter((name) => attributes.get(name)).forEach((name) => viewer.set(name, attributes.get(name)));
}

/** A settings file names its environment by a path, which leads to a dropped file or to one beside it. @param {string} path */
function placeOf(path) {
  if (offered.has(path) || path.includes("://")) return path;
  const [name, settings] = [path.split(/[/\\]/).pop(), attributes.get("settings")];
  const dropped = [...offered.keys()].find((other) => other.split("/").pop() === name);
  return dropped ?? (settings ? new URL(path.split("/").filter(Boolean).map(encodeURIComponent).join("/"), settings).href : path);
}

/** @param {Job} job */
async function run(job) {
  const [{ kind, path }, own] = [job, new AbortController()];
  loads.get(kind)?.abort();
  loads.set(kind, own);
  const loading = new Loading(job, own.signal, (text) => own.signal.aborted || tell("progress", text));
  const outcome = await loading.run(kind === "environment" ? placeOf(path) : path);
  if (viewer.finish(job, outcome)) {
    if (kind === "src") viewer.fault("side files", loading.troubles.slice(0, 3).join("\n") || undefined);
    if (kind !== "settings") sources[kind === "src" ? "model" : "environment"] = loading.source;
    else if (path === attributes.get(kind)) refineByAttributes();
  }
  // The next frame uploads the model, which is part of the wait.
  requestFrame();
  requestAnimationFrame(() => {
    if (loads.get(kind) === own) loads.delete(kind);
    if (loads.size === 0) tell("progress", "");
  });
}

// What the WebAssembly imports.
Object.assign(globalThis, {
  lustraHost: {
    tell,
    sideFile,
    glyph,
    /** @type {(job: Job) => void} */
    load: (job) => void run(job).catch(crash),
    /** @type {(ticket: number, isDraft: boolean, choice: string, settings: string) => void} */
    draw: (ticket, isDraft, choice, settings) => (isDraft ? drafts : stills).draw({ ticket, backend, choice, settings }, sources),
    stopDrawing: () => stills.stop(),
    /** @type {(width: number, pixels: Uint8Array) => void} */
    present: (width, pixels) => canvas && present(canvas, width, pixels),
    /** @type {(name: string, bytes: Uint8Array<ArrayBuffer>) => void} */
    save: (name, bytes) => post({ kind: "save", name, file: new Blob([bytes]) }),
    /** @type {(name: string, triangles: number, warnings: string[]) => void} */
    shown: (name, triangles, warnings) => post({ kind: "shown", name, triangles, warnings }),
    /** @type {(about: string, message?: string) => void} */
    fault: (about, message) => post({ kind: "fault", about, message }),
  },
});

/** @type {(fresh: OffscreenCanvas, wanted: string) => Promise<void>} */
async function attach(fresh, wanted) {
  viewer.detach();
  [drafts, stills].forEach((refining) => refining.close());
  [canvas, unwatched] = [fresh, undefined];
  // WebGPU reports a loss to the device, where the viewer hears of it; WebGL reports it here.
  fresh.addEventListener("webglcontextlost", () => {
    if (canvas !== fresh) return;
    viewer.detach();
    settled = false;
    tell("lost", "");
  });
  await openDisplay(fresh, wanted).then(
    (display) => {
      backend = viewer.attach(display);
      unwatched = backend === "webgpu" ? fresh : undefined;
      tell("backend", backend);
    },
    (error) => tell("unusable", textOf(error)),
  );
}

/** Without it, the browser draws each letter. */
async function fetchFont() {
  const answer = await fetch(new URL("text.ttf", import.meta.url), { signal: AbortSignal.timeout(5000) });
  if (answer.ok) viewer.setFont(new Uint8Array(await answer.arrayBuffer()));
}

/** @type {(name: string, value: string | null) => Promise<void>} */
async function set(name, value) {
  if (name === "controls" && value !== null) await (font ??= fetchFont().catch(() => {}));
  loads.get(name)?.abort();
  attributes.set(name, value);
  viewer.set(name, value);
  if (name === "look") refineByAttributes();
}

/** @param {ToWorker} message */
function take(message) {
  if ("held" in message) viewer.modifiers(message.held.alt, message.held.shift, message.held.command);
  switch (message.kind) {
    case "canvas":
      return attach(message.canvas, message.backend);
    case "size":
      size = message;
      return;
    case "visible":
      visible = message.visible;
      return;
    case "set":
      return set(message.name, message.value);
    case "fault":
      return viewer.fault(message.about, message.message);
    case "open":
      message.files.forEach((file, path) => offered.set(path, file));
      return viewer.open([...message.files.keys()].sort((a, b) => a.localeCompare(b)));
    case "reset":
      return viewer.resetCamera();
    case "control":
      return viewer.control(message.id, message.isClick);
    case "focus":
      return viewer.focus(message.focused);
    case "key":
      return viewer.key(message.name, message.pressed);
    case "wheel":
      return viewer.wheel(message.x, message.y, message.mode);
    case "pointer":
      return viewer.pointer(message.type, message.x, message.y, message.button, message.finger, message.primary);
  }
}

// Messages wait their turn behind the download of the viewer, and behind the opening of a display.
let turn = init().then(() => void (viewer = new Viewer()), crash);
onmessage = (event) => {
  turn = turn.then(() => take(event.data)).then(requestFrame, crash);
};
