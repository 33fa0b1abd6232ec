// Reads models and their side files, in the worker. What was dropped is never sent anywhere.

/** Every file that has been dropped or chosen, by its path. @type {Map<string, File>} */
export const offered = new Map();

/**
 * A dropped file or a URL, whole.
 * @param {string} path
 * @param {(share: string) => void} progress
 */
export async function readWhole(path, progress) {
  const file = offered.get(path);
  if (file) return new Uint8Array(await file.arrayBuffer());
  const response = await fetch(path, { cache: "no-cache" }).catch(() => {
    throw new Error("its server does not answer, or does not let this page read it (CORS)");
  });
  if (!response.ok || !response.body) throw new Error(`its server answers ${response.status}`);
  // The length of a compressed answer is not that of the file.
  const total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      progress(received <= total ? `${Math.floor((100 * received) / total)}%` : `${(received / 1e6).toFixed(1)} MB`);
      output.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
}

/**
 * The file that the model at `url` means by `reference`: the longest trailing part that its server has. Each part
 * is escaped, so no reference leads to another server.
 * @param {string} url
 * @param {string} reference
 */
export async function readBeside(url, reference) {
  const parts = reference.split("/").filter(Boolean).map(encodeURIComponent);
  for (; parts.length > 0 && /^https?:/.test(url); parts.shift()) {
    // A missing file often comes without the header that would let this page see the status.
    const response = await fetch(new URL(parts.join("/"), url), { cache: "no-cache" }).catch(() => undefined);
    if (response?.ok) return new Uint8Array(await response.arrayBuffer());
  }
  return undefined;
}
