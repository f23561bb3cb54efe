// Runs among the page's own scripts. Chromium copies a request's whole body into each event about it, unless it is a
// file of the disk that is sent by a form, a FormData or XMLHttpRequest. So once the page has been given a large file,
// that file goes by one of those. The request is the same, and is held at the wire as any other.
// The page can undo it, so nothing that guards the user rests on it.
(() => {
  const { apply, construct } = Reflect;
  const { Blob, File, Request, Response, XMLHttpRequest } = window;
  const { open, send, setRequestHeader } = XMLHttpRequest.prototype;
  const LARGE = 3 << 20;
  /** Blobs that a script made of all of a file, and that file. @type {WeakMap<Blob, File>} */
  const copies = new WeakMap();
  /** @type {WeakMap<Request, File | undefined>} */
  const carried = new WeakMap();
  let watching = false;

  /** @param {unknown} body */
  function fileOf(body) {
    if (!(body instanceof Blob) || body.size <= LARGE) return undefined;
    return copies.get(body) ?? (body instanceof File ? body : undefined);
  }
  /** @param {unknown} input @param {RequestInit} [init] */
  const fileFor = (input, init) =>
    init?.body != null ? fileOf(init.body) : input instanceof Request ? carried.get(input) : undefined;

  // Set now, so that it lies under any wrapper that the page puts around fetch.
  window.fetch = new Proxy(fetch, {
    apply(original, self, args) {
      const file = watching && fileFor(args[0], args[1]);
      if (!file) return apply(original, self, args);
      return (async () => {
        const request = construct(Request, args);
        return fitsXhr(request, file) ? byXhr(request, file) : apply(original, self, [request]);
      })();
    },
  });

  /** Whether XMLHttpRequest would send just the same. @param {Request} request @param {File} file */
  function fitsXhr(request, file) {
    const isOwn = new URL(request.url).origin === origin;
    return (
      (isOwn ? request.mode !== "no-cors" && request.credentials !== "omit" : request.mode === "cors") &&
      (request.headers.has("content-type") || !file.type) &&
      request.redirect === "follow" &&
      request.referrer === "about:client" &&
      !(request.referrerPolicy || request.integrity || request.keepalive || request.signal.aborted)
    );
  }

  /** @param {Request} request @param {File} file @returns {Promise<Response>} */
  async function byXhr(request, file) {
    const xhr = new XMLHttpRequest();
    apply(open, xhr, [request.method, request.url]);
    request.headers.forEach((value, name) => apply(setRequestHeader, xhr, [name, value]));
    Object.assign(xhr, { responseType: "blob", withCredentials: request.credentials === "include" });
    request.signal.addEventListener("abort", () => xhr.abort());
    await new Promise((resolve) => ((xhr.onloadend = resolve), apply(send, xhr, [file])));
    request.signal.throwIfAborted();
    const { status, statusText, responseURL: url } = xhr;
    if (!status) throw new TypeError("Failed to fetch");
    const headers = new Headers();
    for (const [, name, value] of xhr.getAllResponseHeaders().matchAll(/^(\S+?): (.*)/gm)) headers.append(name, value);
    const body = [204, 205, 304].includes(status) ? null : xhr.response;
    return Object.defineProperties(new Response(body, { status, statusText, headers }), {
      url: { value: url },
      redirected: { value: url !== request.url.split("#")[0] },
      type: { value: new URL(url).origin === origin ? "basic" : "cors" },
    });
  }

  /**
   * @template {string} Name @param {Record<Name, Function>} owner @param {Name} name
   * @param {(original: Function, self: never, args: never[]) => unknown} call
   */
  const intercept = (owner, name, call) => (owner[name] = new Proxy(owner[name], { apply: call }));

  /** @param {"Blob" | "File" | "Request"} name @param {(made: never, args: never[]) => void} note */
  function whenMade(name, note) {
    const maker = new Proxy(window[name], {
      construct(original, args, kind) {
        const made = construct(original, args, kind);
        apply(note, null, [made, args]);
        return made;
      },
    });
    Object.assign(window, { [name]: (maker.prototype.constructor = maker) });
  }

  /** @param {Blob} made @param {unknown} source */
  function noteCopy(made, source) {
    const file = fileOf(source);
    if (file?.size === made.size) copies.set(made, file);
    return made;
  }

  /** Libraries rename a file, or cut one slice of it all, or put it in a Request, before they send it. */
  function watch() {
    watching = true;
    for (const name of /** @type {const} */ (["Blob", "File"]))
      whenMade(name, (made, [parts]) => noteCopy(made, Array.isArray(parts) && parts[0]));
    intercept(Blob.prototype, "slice", (slice, whole, args) => noteCopy(apply(slice, whole, args), whole));
    whenMade("Request", (made, [input, init]) => carried.set(made, fileFor(input, init)));
    intercept(Request.prototype, "clone", (clone, request) => {
      const made = apply(clone, request, []);
      carried.set(made, carried.get(request));
      return made;
    });

    for (const name of /** @type {const} */ (["append", "set"]))
      intercept(FormData.prototype, name, (add, form, args) => {
        const [field, value, called] = /** @type {[string, File, string?]} */ (/** @type {unknown} */ (args));
        const file = copies.get(value);
        const isSame = file && file.type === value.type;
        return apply(add, form, isSame ? [field, file, called ?? value.name ?? "blob"] : args);
      });
    const typed = new WeakSet();
    intercept(XMLHttpRequest.prototype, "setRequestHeader", (set, xhr, args) => {
      if (/^content-type$/i.test(args[0])) typed.add(xhr);
      return apply(set, xhr, args);
    });
    intercept(XMLHttpRequest.prototype, "send", (original, xhr, args) => {
      const body = /** @type {Blob} */ (args[0]);
      const file = copies.get(body);
      return apply(original, xhr, file && (typed.delete(xhr) || file.type === body.type) ? [file] : args);
    });
  }
  addEventListener("CHANNEL-file", watch, { once: true });
})();
