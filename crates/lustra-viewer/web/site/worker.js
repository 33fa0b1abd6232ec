// Runs the viewer for one element: passes it messages, asks it for frames, and runs its errands.

import init, { openDisplay, Viewer } from "./viewer.js";
import { load, sideFile, textOf } from "./loading.js";
import { offered } from "./reading.js";

/** @import { FromWorker, Told, ToWorker } from "./messages.js" */
/** @import { Job } from "./viewer.js" */

/** @type {(message: FromWorker) => void} */
const post = (message) => postMessage(message);
/** @type {(kind: Told, text: string) => void} */
const tell = (kind, text) => post({ kind, text });
/** @type {(error: unknown) => void} */
const crash = (error) => tell("crashed", textOf(error));

/** @type {Viewer} */
let viewer;
let size = { width: 0, height: 0, scale: 1 };
let [visible, frameIsDue, settled, reads, timer] = [true, false, false, 0, 0];
/** @type {OffscreenCanvas | undefined} */
let canvas;
/** A canvas that has its context. @type {OffscreenCanvas | undefined} */
let unwatched;

function requestFrame() {
  clearTimeout(timer);
  if (!frameIsDue) requestAnimationFrame(drawFrame);
  frameIsDue = true;
}

/** The viewer learns of a lost WebGPU device in its next frame, which a picture at rest would never ask for. */
function watchDevice() {
  if (!unwatched) return;
  /** @type {any} */
  const context = unwatched.getContext("webgpu");
  const device = context?.getConfiguration?.()?.device;
  device?.lost.then(requestFrame);
  if (device || !context) unwatched = undefined;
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

/** @param {Job} job */
async function run(job) {
  reads += 1;
  viewer.finish(job, await load(job, (text) => tell("progress", text)));
  // The next frame uploads the model, which is part of the wait.
  requestFrame();
  requestAnimationFrame(() => (reads -= 1) === 0 && tell("progress", ""));
}

// What the WebAssembly imports.
Object.assign(globalThis, {
  lustraHost: {
    tell,
    sideFile,
    /** @type {(job: Job) => void} */
    load: (job) => void run(job).catch(crash),
    /** @type {(name: string, png: Uint8Array<ArrayBuffer>) => void} */
    save: (name, png) => post({ kind: "save", name, png: new Blob([png], { type: "image/png" }) }),
    /** @type {(name: string, triangles: number, warnings: string[]) => void} */
    shown: (name, triangles, warnings) => post({ kind: "shown", name, triangles, warnings }),
  },
});

/** @type {(fresh: OffscreenCanvas, backend: string) => Promise<void>} */
async function attach(fresh, backend) {
  viewer.detach();
  canvas = fresh;
  // WebGPU reports a loss to the device, where the viewer hears of it; WebGL reports it here.
  fresh.addEventListener("webglcontextlost", () => {
    if (canvas !== fresh) return;
    viewer.detach();
    settled = false;
    tell("lost", "");
  });
  await openDisplay(fresh, backend).then(
    (display) => {
      viewer.attach(display);
      unwatched = fresh;
    },
    (error) => tell("unusable", textOf(error)),
  );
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
      return viewer.set(message.name, message.value);
    case "open":
      message.files.forEach((file, path) => offered.set(path, file));
      return viewer.open([...message.files.keys()].sort((a, b) => a.localeCompare(b)));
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
