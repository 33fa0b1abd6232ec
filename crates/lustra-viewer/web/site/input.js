// Passes the mouse, touches, keys and dropped files of an element to its worker.

/** @import { Modifiers, ToWorker } from "./messages.js" */

/** Keys that the browser keeps even while the viewer has the focus. */
const BROWSER_KEYS = /^(Tab|F[1-9]|F10|F11)$/;
/** With Ctrl or Cmd, the viewer takes these alone. */
const COMMAND_KEYS = /^[acosyz]$/i;
/** Without controls, it takes these alone. */
const CAMERA_KEYS = /^(Arrow.*|PageUp|PageDown|Home|Enter)$/;

/** @type {(event: MouseEvent | KeyboardEvent) => Modifiers} */
const heldIn = (event) => ({ alt: event.altKey, shift: event.shiftKey, command: event.ctrlKey || event.metaKey });

/**
 * @param {HTMLElement} element
 * @param {(message: ToWorker) => void} send
 */
export function forwardInput(element, send) {
  const hasControls = () => element.hasAttribute("controls");

  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel", "pointerleave"])) {
    element.addEventListener(type, (event) => {
      if (type === "pointerdown") element.setPointerCapture(event.pointerId);
      const { left, top } = element.getBoundingClientRect();
      const finger = event.pointerType === "touch" ? event.pointerId : undefined;
      const place = { x: event.clientX - left - element.clientLeft, y: event.clientY - top - element.clientTop };
      send({ kind: "pointer", type, ...place, button: event.button, finger, primary: event.isPrimary, held: heldIn(event) });
    });
  }
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener(
    "wheel",
    (event) => {
      // A reader who scrolls past an embedded model should not be caught by it.
      if (!hasControls() && !element.matches(":focus") && !event.ctrlKey) return;
      event.preventDefault();
      send({ kind: "wheel", x: event.deltaX, y: event.deltaY, mode: event.deltaMode, held: heldIn(event) });
    },
    { passive: false },
  );

  for (const type of /** @type {const} */ (["keydown", "keyup"])) {
    element.addEventListener(type, (event) => {
      const [held, pressed] = [heldIn(event), type === "keydown"];
      const ours = !BROWSER_KEYS.test(event.key) && !held.alt && (!held.command || COMMAND_KEYS.test(event.key));
      if ((pressed && !ours) || !(hasControls() || CAMERA_KEYS.test(event.key))) return;
      event.preventDefault();
      send({ kind: "key", name: event.key, pressed, held });
    });
  }
  element.addEventListener("focus", () => send({ kind: "focus", focused: true }));
  element.addEventListener("blur", () => send({ kind: "focus", focused: false }));

  element.addEventListener("dragover", (event) => hasControls() && event.preventDefault());
  element.addEventListener("drop", async (event) => {
    if (!hasControls() || !event.dataTransfer) return;
    event.preventDefault();
    // The items are gone after the first await.
    const items = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    send({ kind: "open", files: new Map((await Promise.all(items.map(filesIn))).flat()) });
  });
}

/**
 * Each file in or below a dropped item, with its path.
 * @param {FileSystemEntry | File | null} item
 * @returns {Promise<[string, File][]>}
 */
async function filesIn(item) {
  if (!item || item.name.startsWith(".")) return [];
  if (item instanceof File) return [[item.name, item]];
  if (item.isFile) {
    const path = item.fullPath.slice(1);
    // An empty stand-in makes a file that cannot be read an error for the model that needs it.
    const file = new Promise((done) => /** @type {FileSystemFileEntry} */ (item).file(done, () => done(new File([], path))));
    return [[path, await file]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (item).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((done) => reader.readEntries(done, () => done([])));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
}
