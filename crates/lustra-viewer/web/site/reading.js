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

// The loader asks for each side file as it meets the name and waits for the answer, which only a worker may do.

/** @param {string} path */
export function readFile(path) {
  try {
    const file = offered.get(path);
    return file && new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
  } catch {
    return undefined;
  }
}

/**
 * The file that the model at `url` means by `reference`: the longest trailing part that its server has. Each part
 * is escaped, so no reference leads to another server.
 * @param {string} url
 * @param {string} reference
 */
export function readBeside(url, reference) {
  const parts = reference.split("/").filter(Boolean).map(encodeURIComponent);
  for (; parts.length > 0 && url.startsWith("http"); parts.shift()) {
    const request = new XMLHttpRequest();
    request.open("GET", new URL(parts.join("/"), url), false);
    request.responseType = "arraybuffer";
    try {
      request.send();
    } catch {
      // A missing file often comes without the header that would let this page see the status.
      continue;
    }
    if (request.status === 200) return new Uint8Array(request.response);
  }
  return undefined;
}
