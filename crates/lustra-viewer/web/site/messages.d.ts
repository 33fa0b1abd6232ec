// What the element, its worker and the refining workers say to each other.

export interface Modifiers {
  alt: boolean;
  shift: boolean;
  command: boolean;
}

/** With no message, the error about this has gone. */
export type Fault = { kind: "fault"; about: string; message?: string };

export interface Control {
  id: string;
  role: string;
  name: string;
  value: number | null;
  on: boolean | null;
  /** Left, top, width and height. */
  box: number[] | null;
}

export type ToWorker =
  | { kind: "canvas"; canvas: OffscreenCanvas; backend: string }
  | { kind: "size"; width: number; height: number; scale: number }
  | { kind: "visible"; visible: boolean }
  | { kind: "set"; name: string; value: string | null }
  | Fault
  | { kind: "reset" }
  | { kind: "control"; id: string; isClick: boolean }
  | { kind: "open"; files: Map<string, File> }
  | { kind: "focus"; focused: boolean }
  | { kind: "key"; name: string; pressed: boolean; held: Modifiers }
  | { kind: "wheel"; x: number; y: number; mode: number; held: Modifiers }
  | { kind: "pointer"; type: string; x: number; y: number; button: number; finger?: number; primary: boolean; held: Modifiers };

/** After `unusable` the viewer has no display, and after `crashed` nothing. */
export type Told = "backend" | "choose" | "controls" | "copy" | "crashed" | "cursor" | "lost" | "progress" | "strayed" | "unusable";

export type FromWorker =
  | { kind: Told; text: string }
  | { kind: "settled"; settled: boolean }
  | Fault
  | { kind: "save"; name: string; file: Blob }
  | { kind: "shown"; name: string; triangles: number; warnings: string[] };

/** A file as it was loaded, with what each of its references led to. */
export interface Source {
  name: string;
  bytes: Uint8Array;
  isTranscoded: boolean;
  sideFiles: Map<string, Uint8Array | undefined>;
}

export interface Sources {
  model?: Source;
  environment?: Source;
}

/** A picture to draw. `choice` and `settings` are JSON. */
export interface Order {
  ticket: number;
  backend: string;
  choice: string;
  settings: string;
}

/** With no order it stops. A source is sent once. */
export type ToRefiner = Sources & { order?: Order };

export type FromRefiner = { ticket: number; share: number; width: number; pixels: Uint8Array } | { ticket: number; error: string };
