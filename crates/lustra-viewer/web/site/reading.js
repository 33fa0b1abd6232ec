// Reads models and their side files, in the worker. What was dropped is never sent anywhere.

/** Milliseconds without a byte after which a server is given up. */
const PATIENCE = 30_000;

/** Every file that has been dropped or chosen, by its path. @type {Map<string, File>} */
export const offered = new Map();

/** @typedef {(share: string) => void} Progress */

/** A server's answer that is not the file. With no status, there was none that this page may see. */
class Refusal extends Error {
  /** @param {number} [status] */
  constructor(status) {
    super(status ? `its server answers ${status}` : "its server does not answer, or does not let this page read it (CORS)");
    // A missing file often comes without the header that would let this page see the status.
    this.meansMissing = !status || status === 404;
  }
}

/** @type {(stream: ReadableStream<Uint8Array>, total: number, signal: AbortSignal, progress: Progress) => Promise<Uint8Array>} */
async function gather(stream, total, signal, progress) {
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      progress(received <= total ? `${Math.floor((100 * received) / total)}%` : `${(received / 1e6).toFixed(1)} MB`);
      output.enqueue(chunk);
    },
  });
  return new Uint8Array(await new Response(stream.pipeThrough(counter, { signal })).arrayBuffer());
}

/**
 * The bytes, and the URL that redirects have led to.
 * @type {(url: string | URL, unwanted: AbortSignal, progress: Progress) => Promise<{ bytes: Uint8Array, place: string }>}
 */
async function download(url, unwanted, progress) {
  const stalled = new AbortController();
  const signal = AbortSignal.any([unwanted, stalled.signal]);
  const wait = () => setTimeout(() => stalled.abort(new Error(`its server has sent nothing for ${PATIENCE / 1000} s`)), PATIENCE);
  let timer = wait();
  try {
    const response = await fetch(url, { cache: "no-cache", signal }).catch(() => undefined);
    if (!response?.ok || !response.body) throw new Refusal(response?.status);
    // The length of a compressed answer is not that of the file.
    const total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
    const bytes = await gather(response.body, total, signal, (share) => {
      clearTimeout(timer);
      timer = wait();
      progress(share);
    });
    return { bytes, place: response.url };
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    clearTimeout(timer);
  }
}

/**
 * A dropped file or a URL, whole, and the place from which its references start.
 * @type {(path: string, signal: AbortSignal, progress: Progress) => Promise<{ bytes: Uint8Array, place: string }>}
 */
export async function readWhole(path, signal, progress) {
  const file = offered.get(path);
  if (file) return { bytes: await gather(file.stream(), file.size, signal, progress), place: path };
  if (!/^\w{2,}:/.test(path)) throw new Error("it has not been dropped here");
  return download(path, signal, progress);
}

/**
 * The file that the model at `url` means by `reference`: the longest trailing part that its server has. Each part
 * is escaped, so no reference leads to another server. It throws if the server fails, and not if it lacks the file.
 * @type {(url: string, reference: string, signal: AbortSignal) => Promise<Uint8Array | undefined>}
 */
export async function readBeside(url, reference, signal) {
  const parts = reference.split("/").filter(Boolean).map(encodeURIComponent);
  /** @type {Refusal | undefined} */
  let refusal;
  for (; parts.length > 0 && /^https?:/.test(url); parts.shift()) {
    try {
      return (await download(new URL(parts.join("/"), url), signal, () => {})).bytes;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!error.meansMissing) refusal ??= error;
    }
  }
  if (refusal) throw refusal;
  return undefined;
}
