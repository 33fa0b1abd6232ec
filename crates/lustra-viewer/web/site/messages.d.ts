// What the element and its worker say to each other.

export interface Modifiers {
  alt: boolean;
  shift: boolean;
  command: boolean;
}

export type ToWorker =
  | { kind: "canvas"; canvas: OffscreenCanvas; backend: string }
  | { kind: "size"; width: number; height: number; scale: number }
  | { kind: "visible"; visible: boolean }
  | { kind: "set"; name: string; value: string | null }
  | { kind: "open"; files: Map<string, File> }
  | { kind: "focus"; focused: boolean }
  | { kind: "key"; name: string; pressed: boolean; held: Modifiers }
  | { kind: "wheel"; x: number; y: number; mode: number; held: Modifiers }
  | { kind: "pointer"; type: string; x: number; y: number; button: number; finger?: number; primary: boolean; held: Modifiers };

/** `failed` leaves the viewer working; after `unusable` it has no display, and after `crashed` nothing. */
export type Told = "backend" | "choose" | "copy" | "crashed" | "cursor" | "failed" | "lost" | "progress" | "unusable";

export type FromWorker =
  | { kind: Told; text: string }
  | { kind: "settled"; settled: boolean }
  | { kind: "save"; name: string; png: Blob }
  | { kind: "shown"; name: string; triangles: number; warnings: string[] };
