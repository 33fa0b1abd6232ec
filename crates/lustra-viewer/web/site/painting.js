// What the viewer has the browser paint: the characters that its font lacks, and frames that the CPU has made.

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let slate;

/**
 * The coverage of `height` rows, as wide as the cluster's advance, with the baseline under `ascent` of them.
 * @type {(cluster: string, size: number, ascent: number, height: number) => Uint8Array}
 */
export function glyph(cluster, size, ascent, height) {
  slate ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!slate) return new Uint8Array();
  const font = `${size}px system-ui, sans-serif`;
  const width = Math.ceil(Object.assign(slate, { font }).measureText(cluster).width);
  if (width === 0) return new Uint8Array();
  // A new size clears the canvas and forgets the font.
  Object.assign(slate.canvas, { width, height });
  Object.assign(slate, { font }).fillText(cluster, 0, ascent);
  const { data } = slate.getImageData(0, 0, width, height);
  return Uint8Array.from({ length: width * height }, (_, at) => data[4 * at + 3]);
}

/** @type {(canvas: OffscreenCanvas, width: number, pixels: Uint8Array) => void} */
export function present(canvas, width, pixels) {
  const image = new ImageData(new Uint8ClampedArray(pixels), width);
  if (canvas.width !== width || canvas.height !== image.height) Object.assign(canvas, { width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
