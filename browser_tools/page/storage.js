// Copies a site's local storage and IndexedDB out of a frame, and back into a blank one. It runs among the page's own
// scripts, which can thereby spoil only their own site's copy.
(() => {
  /**
   * @typedef {{name: string, value: string}} Item
   * @typedef {{name: string, keyPath: string | string[], unique: boolean, multiEntry: boolean}} Index
   * @typedef {{name: string, options: IDBObjectStoreParameters, indexes: Index[], records: unknown[][]}} Store
   * @typedef {{name: string, version: number, stores: Store[]}} Database
   * @typedef {{size: number, waits: Promise<unknown>[]}} Copy What has been copied, and the parts still being read.
   */

  // Many small records cost time as a few large ones do.
  const RECORD_SIZE = 200;

  /** @param {ArrayBufferLike} buffer */
  function toBase64(buffer, start = 0, length = buffer.byteLength) {
    let text = "";
    for (let at = 0; at < length; at += 8192)
      text += Reflect.apply(String.fromCharCode, null, new Uint8Array(buffer, start + at, Math.min(8192, length - at)));
    return btoa(text);
  }

  /** @param {string} base64 */
  function toBuffer(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return bytes.buffer;
  }

  /**
   * What JSON lacks becomes [kind, ...parts]. Throws for what cannot be copied, such as a value that holds itself.
   * @param {any} value @param {Copy} copy @returns {unknown}
   */
  function encode(value, copy) {
    copy.size += typeof value === "string" ? value.length : 8;
    if (value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value)) return value;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    /** @param {Iterable<unknown>} parts */
    const each = (parts) => [kind, ...[...parts].map((part) => encode(part, copy))];
    /** @param {Promise<ArrayBuffer | JsonWebKey>} reading @param {unknown[]} parts */
    const later = (reading, ...parts) => {
      const encoded = each(parts);
      copy.waits.push(reading.then((read) => encoded.push(encode(read, { size: 0, waits: [] }))));
      return encoded;
    };
    if (ArrayBuffer.isView(value)) return each([toBase64(value.buffer, value.byteOffset, value.byteLength)]);
    switch (kind) {
      case "Undefined":
        return [kind];
      case "Number":
      case "BigInt":
        return [kind, String(value)];
      case "Date":
        return each([value.getTime()]);
      case "RegExp":
        return each([value.source, value.flags]);
      case "Array":
      case "Set":
      case "Map":
        return each(value);
      case "Object":
        return each(Object.entries(value).flat());
      case "ArrayBuffer":
        return each([toBase64(value)]);
      case "Blob":
      case "File":
        copy.size += value.size * (4 / 3);
        return later(value.arrayBuffer(), value.name, { type: value.type, lastModified: value.lastModified });
      case "CryptoKey":
        if (value.extractable) return later(crypto.subtle.exportKey("jwk", value), value.algorithm, value.usages);
    }
    throw new TypeError(kind);
  }

  /** @param {any} encoded @returns {Promise<any>} */
  async function decode(encoded) {
    if (!Array.isArray(encoded)) return encoded;
    const [kind, ...parts] = encoded;
    for (const [at, part] of parts.entries()) if (Array.isArray(part)) parts[at] = await decode(part);
    switch (kind) {
      case "Undefined":
        return undefined;
      case "Number":
        return Number(parts[0]);
      case "BigInt":
        return BigInt(parts[0]);
      case "Date":
        return new Date(parts[0]);
      case "RegExp":
        return new RegExp(parts[0], parts[1]);
      case "Array":
        return parts;
      case "Set":
        return new Set(parts);
      case "Map":
        return new Map(parts);
      case "Object":
        return Object.fromEntries(parts.flatMap((name, at) => (at % 2 ? [] : [[name, parts[at + 1]]])));
      case "ArrayBuffer":
        return toBuffer(parts[0]);
      case "Blob":
        return new Blob([parts[2]], parts[1]);
      case "File":
        return new File([parts[2]], parts[0], parts[1]);
      case "CryptoKey":
        return crypto.subtle.importKey("jwk", parts[2], parts[0], true, parts[1]);
    }
    if (!/^(\w+Array|DataView)$/.test(kind)) throw new TypeError(kind);
    return new /** @type {any} */ (window)[kind](toBuffer(parts[0]));
  }

  /** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
  const answerTo = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  /** @param {IDBObjectStore} store @param {Copy} copy @param {number} limit @returns {Promise<Store>} */
  async function readStore(store, copy, limit) {
    const indexes = [...store.indexNames].map((name) => {
      const { keyPath, unique, multiEntry } = store.index(name);
      return { name, keyPath, unique, multiEntry };
    });
    const records = [];
    const request = store.openCursor();
    for (let cursor; copy.size <= limit && (cursor = await answerTo(request)); cursor.continue()) {
      copy.size += RECORD_SIZE;
      try {
        records.push([encode(cursor.key, copy), encode(cursor.value, copy)]);
      } catch {
        // The other records may still sign the user in.
      }
    }
    const { name, keyPath, autoIncrement } = store;
    return { name, options: { keyPath, autoIncrement }, indexes, records };
  }

  /** As JSON; null if it is over the limit. @param {string} name @param {number} limit */
  async function readDatabase(name, limit) {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.transaction?.abort(); // It was deleted a moment ago.
    const database = await answerTo(opening);
    /** @type {Copy} */
    const copy = { size: 0, waits: [] };
    const names = [...database.objectStoreNames];
    const transaction = names.length ? database.transaction(names) : null;
    database.close(); // That takes effect when the transaction ends, so the page can then change the schema.
    const stores = [];
    if (transaction) for (const name of names) stores.push(await readStore(transaction.objectStore(name), copy, limit));
    if (copy.size > limit) return null;
    await Promise.all(copy.waits);
    return JSON.stringify({ name, version: database.version, stores });
  }

  /** Pages without TLS have no digest built in. @param {string} text */
  function digestOf(text) {
    let [one, other] = [1, 1];
    for (let at = 0; at < text.length; at++) {
      one = Math.imul(one ^ text.charCodeAt(at), 16777619);
      other = (Math.imul(other, 65599) + text.charCodeAt(at)) | 0;
    }
    return `${one}/${other}/${text.length}`;
  }

  return {
    readItems: () => [origin, Object.entries(localStorage).map(([name, value]) => ({ name, value }))],

    /**
     * Each database's name, digest and text. A known one comes without its text, and one over the limit without either.
     * @param {{limit: number, known: string[], tooLarge: string[]}} given
     */
    async readDatabases({ limit, known, tooLarge }) {
      const found = [];
      for (const { name = "" } of await indexedDB.databases()) {
        const text = tooLarge.includes(name) ? null : await readDatabase(name, limit);
        const digest = text && digestOf(text);
        found.push([name, digest, digest && known.includes(digest) ? null : text]);
      }
      return [origin, found];
    },

    /** @param {Item[]} items */
    writeItems(items) {
      for (const { name, value } of items) localStorage.setItem(name, value);
    },

    /** @param {string} text */
    async writeDatabase(text) {
      /** @type {Database} */
      const { name, version, stores } = JSON.parse(text);
      for (const { records } of stores)
        for (const record of records) record.splice(0, 2, await decode(record[0]), await decode(record[1]));
      await answerTo(indexedDB.deleteDatabase(name));
      const opening = indexedDB.open(name, version);
      // In the one transaction that makes it, so that it comes back whole or not at all.
      opening.onupgradeneeded = () => {
        for (const { name, options, indexes, records } of stores) {
          const store = opening.result.createObjectStore(name, options);
          for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
          for (const [key, value] of records) store.put(value, store.keyPath === null ? /** @type {IDBValidKey} */ (key) : undefined);
        }
      };
      (await answerTo(opening)).close();
    },
  };
})();
