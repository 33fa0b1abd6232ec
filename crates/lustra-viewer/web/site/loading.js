// Loads a model with its side files. A loader asks for each as it meets the name and cannot wait, so it is told that
// the file is missing, and run again when all that it asked for have been read.

import { offered, readBeside, readWhole } from "./reading.js";
import { Outcome } from "./viewer.js";

/** @import { Job } from "./viewer.js" */
/** @typedef {Uint8Array | undefined} Contents */

/** Dropped side files are read beforehand, which spares the further runs, if they weigh no more than this. */
const BYTES_READ_AHEAD = 128e6;
/** A browser fails requests when thousands are pending. */
const READS_AT_ONCE = 16;

/** The answer to the loader that is running. @type {(reference: string) => Contents} */
let answer = () => undefined;
/** @param {string} reference */
export const sideFile = (reference) => answer(reference);

/** @type {(error: unknown) => string} */
export const textOf = (error) => (error instanceof Error ? error.message : String(error));

/** @typedef {typeof import("./importers.js")} Importers */
/** @type {Promise<Importers> | undefined} */
let importers;
let failures = 0;

/** A module that failed stays so, and only another address gives a new one. @returns {Promise<Importers>} */
async function fetchImporters() {
  /** @type {Importers} */
  const module = await import(failures ? `./importers.js?${failures}` : "./importers.js");
  await module.default();
  return module;
}

/** @type {(job: Job, cause: string) => Outcome} */
function dropImporters(job, cause) {
  [importers, failures] = [undefined, failures + 1];
  return Outcome.failure(`${job.name} cannot be read: ${cause}`);
}

/**
 * Runs `load` until it lacks no side file that could be read.
 * @template T
 * @param {Job} job
 * @param {() => T} load
 * @param {(stale: T) => void} discard
 * @param {(text: string) => void} progress
 */
async function withSideFiles(job, load, discard, progress) {
  /** By a dropped file's path, or else by the reference. @type {Map<string, Contents>} */
  const read = new Map();
  /** @type {(key: string) => Promise<Contents>} */
  const readOne = (key) =>
    key.startsWith("dropped ") ? readWhole(key.slice(8), () => {}) : readBeside(job.path, key.slice(7));
  /** Whether any was found. @type {(keys: string[]) => Promise<boolean>} */
  async function readAll(keys) {
    const queue = keys.values();
    const reader = async () => {
      for (const key of queue) read.set(key, await readOne(key).catch(() => undefined));
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
    return keys.some((key) => read.get(key));
  }

  const dropped = job.sideFiles();
  const weight = dropped.reduce((sum, path) => sum + (offered.get(path)?.size ?? 0), 0);
  if (weight <= BYTES_READ_AHEAD) await readAll(dropped.map((path) => `dropped ${path}`));
  for (;;) {
    /** @type {Set<string>} */
    const wanted = new Set();
    answer = (reference) => {
      const path = job.locate(reference);
      const key = path === undefined ? `beside ${reference}` : `dropped ${path}`;
      if (!read.has(key)) wanted.add(key);
      return read.get(key);
    };
    const result = load();
    answer = () => undefined;
    if (wanted.size > 0) progress(`Reading the files of ${job.name}…`);
    if (!(await readAll([...wanted]))) return result;
    discard(result);
  }
}

/** @type {(job: Job, bytes: Uint8Array, progress: (text: string) => void) => Promise<Outcome>} */
async function loadThroughImporters(job, bytes, progress) {
  progress(`Fetching the importer for ${job.name}…`);
  const module = await (importers ??= fetchImporters()).catch(() => undefined);
  if (!module) return dropImporters(job, "its importer cannot be fetched");
  progress(`Preparing ${job.name}…`);
  const transcode = () => {
    try {
      return module.transcode(job.name, bytes);
    } catch (error) {
      if (typeof error === "string") return error;
      throw error;
    }
  };
  return withSideFiles(job, transcode, () => {}, progress).then(
    (made) => (typeof made === "string" ? Outcome.failure(made) : job.loadTranscoded(made)),
    (error) => dropImporters(job, `its importer stopped, perhaps for want of memory (${textOf(error)})`),
  );
}

/** @type {(job: Job, progress: (text: string) => void) => Promise<Outcome>} */
export async function load(job, progress) {
  progress(`Loading ${job.name}…`);
  const bytes = await readWhole(job.path, (share) => progress(`Downloading ${job.name}… ${share}`)).catch(textOf);
  if (typeof bytes === "string") return Outcome.failure(`${job.name} cannot be read: ${bytes}`);
  progress(`Preparing ${job.name}…`);
  const outcome = await withSideFiles(job, () => job.load(bytes), (stale) => stale.free(), progress);
  if (!outcome.needsImporters) return outcome;
  outcome.free();
  return loadThroughImporters(job, bytes, progress);
}
