// What the page and its workers have in common.

/** @type {(error: unknown) => string} */
export const textOf = (error) => (error instanceof Error ? error.message : String(error));

/** Runs a module that lies beside this one. @param {string} name */
export function startWorker(name) {
  // A worker must come from the page's own origin, but may import from any.
  const own = new URL(name, import.meta.url);
  const importer = new Blob([`import ${JSON.stringify(own)};`], { type: "text/javascript" });
  return new Worker(own.origin === location.origin ? own : URL.createObjectURL(importer), { type: "module" });
}
