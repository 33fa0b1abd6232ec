// Loads a model with its side files. A loader asks for each as it meets the name and cannot wait, so it is told that
// the file is missing, and run again when all that it asked for have been read.

import { offered, readBeside, readWhole } from "./reading.js";
import { Outcome } from "./viewer.js";
import { textOf } from "./workers.js";

/** @import { Source } from "./messages.js" */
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

/** One run of a job. */
export class Loading {
  /** What was loaded, for other workers to load again. @type {Source} */
  source;
  /** Why side files that may well exist could not be read. @type {string[]} */
  troubles = [];

  #job;
  #signal;
  #progress;
  /** From which references start. */
  #place = "";
  /** By a dropped file's path, or else by the reference. @type {Map<string, Contents>} */
  #read = new Map();

  /** @param {Job} job @param {AbortSignal} signal @param {(text: string) => void} progress */
  constructor(job, signal, progress) {
    this.#job = job;
    this.#signal = signal;
    this.#progress = progress;
    this.source = { name: job.name, bytes: new Uint8Array(), isTranscoded: false, sideFiles: new Map() };
  }

  /** Loads the file at `path`. @param {string} path @returns {Promise<Outcome>} */
  async run(path) {
    const { name } = this.#job;
    this.#progress(`Loading ${name}…`);
    const file = await readWhole(path, this.#signal, (share) => this.#progress(`Loading ${name}… ${share}`)).catch(textOf);
    if (typeof file === "string") return this.#failure(file);
    [this.source.bytes, this.#place] = [file.bytes, file.place];

    this.#progress(`Preparing ${name}…`);
    let outcome = await this.#withSideFiles(() => this.#job.load(file.bytes), (stale) => stale.free());
    if (outcome.needsImporters && !this.#signal.aborted) {
      outcome.free();
      outcome = await this.#throughImporters();
    }
    if (!outcome.lacksFile || this.troubles.length === 0) return outcome;
    outcome.free();
    return Outcome.failure(`${name}: ${this.troubles[0]}`);
  }

  /** @param {string} cause */
  #failure(cause) {
    return Outcome.failure(`${this.#job.name} cannot be read: ${cause}`);
  }

  /** @param {string} key @returns {Promise<Contents>} */
  async #readOne(key) {
    const name = key.slice(key.indexOf(" ") + 1);
    try {
      if (key.startsWith("dropped ")) return (await readWhole(name, this.#signal, () => {})).bytes;
      return await readBeside(this.#place, name, this.#signal);
    } catch (error) {
      this.troubles.push(`${name} cannot be read: ${textOf(error)}`);
      return undefined;
    }
  }

  /** Whether any was found. @param {string[]} keys */
  async #readAll(keys) {
    const queue = keys.values();
    let done = 0;
    const reader = async () => {
      for (const key of queue) {
        this.#progress(`Reading the files of ${this.#job.name}… ${done} of ${keys.length}`);
        this.#read.set(key, await this.#readOne(key));
        done += 1;
      }
    };
    await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
    return keys.some((key) => this.#read.get(key));
  }

  /**
   * Runs `load` until it lacks no side file that could be read.
   * @template T
   * @param {() => T} load
   * @param {(stale: T) => void} discard
   */
  async #withSideFiles(load, discard) {
    const dropped = this.#job.sideFiles().filter((path) => !this.#read.has(`dropped ${path}`));
    const weight = dropped.reduce((sum, path) => sum + (offered.get(path)?.size ?? 0), 0);
    if (weight <= BYTES_READ_AHEAD) await this.#readAll(dropped.map((path) => `dropped ${path}`));
    for (;;) {
      /** @type {Set<string>} */
      const wanted = new Set();
      answer = (reference) => {
        const path = this.#job.locate(reference);
        const key = path === undefined ? `beside ${reference}` : `dropped ${path}`;
        if (!this.#read.has(key)) wanted.add(key);
        this.source.sideFiles.set(reference, this.#read.get(key));
        return this.#read.get(key);
      };
      const result = load();
      answer = () => undefined;
      if (!(await this.#readAll([...wanted])) || this.#signal.aborted) return result;
      discard(result);
    }
  }

  async #throughImporters() {
    const { name, bytes } = this.source;
    /** @param {string} cause */
    const dropImporters = (cause) => {
      [importers, failures] = [undefined, failures + 1];
      return this.#failure(cause);
    };
    this.#progress(`Fetching the importer for ${name}…`);
    const module = await (importers ??= fetchImporters()).catch(() => undefined);
    if (!module) return dropImporters("its importer cannot be fetched");
    this.#progress(`Preparing ${name}…`);
    const transcode = () => {
      try {
        return module.transcode(name, bytes);
      } catch (error) {
        if (typeof error === "string") return error;
        throw error;
      }
    };
    return this.#withSideFiles(transcode, () => {}).then(
      (made) => {
        if (typeof made === "string") return Outcome.failure([made, ...this.troubles.slice(0, 1)].join("; "));
        this.source = { name, bytes: made, isTranscoded: true, sideFiles: new Map() };
        return this.#job.loadTranscoded(made);
      },
      (error) => dropImporters(`its importer stopped, perhaps for want of memory (${textOf(error)})`),
    );
  }
}
