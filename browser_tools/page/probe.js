// Runs among the page's own scripts. It reports what cannot be seen from an isolated world:
// which elements listen for the pointer, which timers and answers are due, whether a closed shadow root was made,
// and what was printed.
// The page can make it lie, so nothing that guards the user rests on it.
(() => {
  const { apply } = Reflect;
  const listen = EventTarget.prototype.addEventListener;
  const source = Function.prototype.toString;
  const { Map, Set, WeakSet, WeakRef, Event, CustomEvent } = window;
  const POINTER = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup", "dblclick"]);
  /**
   * Puts `call` in the way of a built-in function. It is given the original, `this` and the arguments.
   * @template {string} Name @template {Record<Name, (...args: never[]) => unknown>} Owner
   * @param {Owner} owner @param {Name} name
   * @param {(original: Owner[Name], self: unknown, args: Parameters<Owner[Name]>) => unknown} call
   */
  const intercept = (owner, name, call) => (owner[name] = new Proxy(owner[name], { apply: call }));

  /** @type {WeakRef<Element>[]} */
  let unreported = [];
  const reported = new WeakSet();
  intercept(EventTarget.prototype, "addEventListener", (add, target, args) => {
    if (POINTER.has(args[0]) && target instanceof Element && unreported.length < 20000)
      unreported.push(new WeakRef(target));
    if (args[0] === "scroll") watch(target instanceof Element ? target : null, "scroll");
    return apply(add, target, args);
  });

  // A list that loads more at its end listens for scrolling, or waits for a mark to come into view.
  /** @type {[WeakRef<Element> | null, string][]} */
  let watched = [];
  /** @param {Element | null} element Null for the window. @param {string} how */
  const watch = (element, how) => watched.length < 2000 && watched.push([element && new WeakRef(element), how]);
  intercept(IntersectionObserver.prototype, "observe", (observe, self, args) => {
    if (args[0] instanceof Element) watch(args[0], "sight");
    return apply(observe, self, args);
  });

  let closedRoots = 0;
  intercept(Element.prototype, "attachShadow", (attach, host, args) => {
    if (args[0]?.mode === "closed") closedRoots++;
    return apply(attach, host, args);
  });

  // Pages take a file's address back as soon as they have opened it, before it can be saved.
  const later = setTimeout;
  intercept(
    URL,
    "revokeObjectURL",
    (revoke, self, args) => void apply(later, window, [() => apply(revoke, self, args), 20000]),
  );

  // A timer that is set again after it fired, with no input between, is a poll: nothing to wait for.
  const INPUT = /^(key|mouse|pointer|click|input|change|submit|focus|blur)/;
  /** @type {Map<unknown, number>} */
  const timers = new Map();
  const fired = new Set();
  const polls = new Set();
  for (const type of ["pointerdown", "keydown", "input"]) apply(listen, window, [type, () => fired.clear(), true]);
  intercept(window, "setTimeout", (set, self, args) => {
    const callback = args[0];
    const delay = Number(args[1]) || 0;
    if (typeof callback !== "function" || delay > 10000) return apply(set, self, args);
    const key = delay + apply(source, callback, []).slice(0, 200);
    if (INPUT.test(window.event?.type ?? "")) polls.delete(key);
    else if (fired.has(key) && polls.size < 1000) polls.add(key);
    if (polls.has(key)) return apply(set, self, args);
    /** @this {unknown} @param {unknown[]} given */
    args[0] = function (...given) {
      timers.delete(id);
      if (fired.size < 1000) fired.add(key);
      return apply(callback, this, given);
    };
    const id = apply(set, self, args);
    timers.set(id, delay);
    return id;
  });
  for (const name of /** @type {const} */ (["clearTimeout", "clearInterval"])) {
    intercept(window, name, (clear, self, args) => (timers.delete(args[0]), apply(clear, self, args)));
  }

  // A page that keeps its data in a worker or a database draws a change only when that has answered.
  const ANSWER_MS = 3000;
  const DRAWING_MS = 80;
  /** @typedef {{at: number, id: unknown, kind: string}} Question */
  /** @type {WeakMap<EventTarget, Question[]>} */
  const asked = new WeakMap();
  /** @type {Set<Question>} */
  const unanswered = new Set();
  /** Kinds of message that only tell, and are not waited for again. */
  const toldOnly = new Set();
  let answeredAt = -Infinity;
  /** Getters are the page's code, and are not run. @param {unknown} message @param {string[]} names */
  const partOf = (message, ...names) =>
    names
      .map((name) => Object.getOwnPropertyDescriptor(Object(message), name)?.value)
      .find((part) => /string|number/.test(typeof part));
  /** @param {unknown} message */
  const idOf = (message) => partOf(message, "id", "requestId", "messageId", "callId", "seq");

  /** @param {Question} question */
  function noteAnswered(question) {
    toldOnly.delete(question.kind);
    if (unanswered.delete(question)) answeredAt = performance.now();
  }

  /** @param {EventTarget} worker @param {unknown} message */
  function noteQuestion(worker, message) {
    if (!asked.has(worker)) apply(listen, worker, ["message", hearAnswer]);
    const kind = String(partOf(message, "name", "method", "cmd", "action", "type") ?? typeof message);
    const question = { at: performance.now(), id: idOf(message), kind };
    asked.set(worker, [...(asked.get(worker) ?? []).slice(-99), question]);
    if (!toldOnly.has(kind) && unanswered.size < 500) unanswered.add(question);
  }

  /** @this {EventTarget} @param {MessageEvent<unknown>} event */
  function hearAnswer(event) {
    const [open, id] = [asked.get(this) ?? [], idOf(event.data)];
    const own = open.findIndex((each) => each.id === id);
    // Without an id, an answer can only be taken for that to the oldest question that has none.
    const at = own < 0 ? open.findIndex((each) => each.id === undefined) : own;
    if (at >= 0) noteAnswered(open.splice(at, 1)[0]);
  }

  intercept(Worker.prototype, "postMessage", (post, worker, args) => {
    apply(post, worker, args);
    noteQuestion(/** @type {Worker} */ (worker), args[0]);
  });
  const sharedPorts = new WeakSet();
  const port = /** @type {{get: () => MessagePort}} */ (
    window.SharedWorker && Object.getOwnPropertyDescriptor(SharedWorker.prototype, "port")
  );
  if (port) {
    intercept(port, "get", (get, worker) => (sharedPorts.add(apply(get, worker, [])), apply(get, worker, [])));
    Object.defineProperty(SharedWorker.prototype, "port", port);
  }
  intercept(MessagePort.prototype, "postMessage", (post, self, args) => {
    apply(post, self, args);
    if (sharedPorts.has(Object(self))) noteQuestion(/** @type {MessagePort} */ (self), args[0]);
  });
  intercept(IDBDatabase.prototype, "transaction", (begin, database, args) => {
    const transaction = apply(begin, database, args);
    const question = { at: performance.now(), id: undefined, kind: "transaction" };
    if (!toldOnly.has(question.kind) && unanswered.size < 500) unanswered.add(question);
    for (const type of ["complete", "abort"]) apply(listen, transaction, [type, () => noteAnswered(question)]);
    return transaction;
  });

  function awaitsAnswer() {
    for (const question of unanswered)
      if (performance.now() - question.at > ANSWER_MS && unanswered.delete(question) && toldOnly.size < 200)
        toldOnly.add(question.kind);
    return unanswered.size > 0 || performance.now() - answeredAt < DRAWING_MS;
  }

  /** @param {Element} element */
  function report(element) {
    if (!reported.has(element)) element.dispatchEvent(new Event("CHANNEL-listens", { composed: true }));
    reported.add(element);
  }

  function reportListeners() {
    if (window.onscroll) watch(null, "scroll");
    for (const [ref, detail] of watched)
      (ref ? ref.deref() : document.scrollingElement)?.dispatchEvent(
        new CustomEvent("CHANNEL-listens", { composed: true, detail }),
      );
    watched = watched.filter(([ref]) => ref?.deref()?.isConnected === false).slice(-100);
    const waiting = unreported;
    unreported = [];
    for (const ref of waiting) {
      const element = ref.deref();
      if (element?.isConnected) report(element);
      else if (element) unreported.push(ref);
    }
    /** @type {NodeListOf<HTMLElement | SVGElement>} */
    const likely = document.querySelectorAll("div,span,li,td,tr,img,i,p,a:not([href]),svg,svg *");
    for (const element of likely) {
      if (element.onclick || element.onmousedown) report(element);
      if (element.onscroll)
        element.dispatchEvent(new CustomEvent("CHANNEL-listens", { composed: true, detail: "scroll" }));
    }
  }

  /** The document as it is now, with its rules, entries and drawings, and with nothing that loads another. */
  function copyOfDocument() {
    const copy = /** @type {Element} */ (
      document.implementation.createHTMLDocument().importNode(document.documentElement, true)
    );
    const copies = copy.querySelectorAll("*");
    /** @param {CSSStyleSheet} sheet */
    const rulesOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
    document.documentElement.querySelectorAll("*").forEach((el, at) => {
      const twin = copies[at];
      if (el.matches("script,noscript,base,meta[http-equiv],input[type=password]")) twin.remove();
      else if (el instanceof HTMLStyleElement && el.sheet) twin.textContent = rulesOf(el.sheet);
      else if (el instanceof HTMLTextAreaElement) twin.textContent = el.value;
      else if (el instanceof HTMLOptionElement) twin.toggleAttribute("selected", el.selected);
      else if (el instanceof HTMLInputElement) {
        twin.setAttribute("value", el.value);
        twin.toggleAttribute("checked", el.checked);
      } else if (el instanceof HTMLCanvasElement) {
        try {
          /** @type {HTMLElement} */ (twin).style.background = `url(${el.toDataURL()}) 0 0 / 100% 100%`;
        } catch {} // A canvas with another site's picture on it cannot be read.
      }
    });
    return `${document.compatMode === "CSS1Compat" ? "<!doctype html>" : ""}${copy.outerHTML}`;
  }

  // Pages undo what they set up for printing as soon as print() returns, so it is copied at once.
  /** @type {{html: string, url: string, title: string, own: boolean} | null} */
  let printed = null;
  let closeWhenTaken = () => {};
  intercept(window, "print", () => {
    window.dispatchEvent(new Event("beforeprint"));
    const html = /html/.test(document.contentType) ? copyOfDocument() : "";
    const sheet = { html, url: document.baseURI, title: document.title };
    // A frame may be hidden or about to be removed, so the outermost document of its origin keeps the copy.
    let keeper = /** @type {Window} */ (window);
    while (keeper.frameElement) keeper = keeper.parent;
    hear();
    keeper.dispatchEvent(new CustomEvent("CHANNEL-printed", { detail: { ...sheet, own: keeper === window } }));
    window.dispatchEvent(new Event("afterprint"));
  });
  intercept(window, "close", (close) => {
    if (!printed) return apply(close, window, []);
    closeWhenTaken = () => apply(close, window, []);
    apply(later, window, [closeWhenTaken, 20000]);
  });

  /** @param {CustomEvent<string>} event */
  function answer({ detail: about }) {
    if (about === "listeners") reportListeners();
    if (about === "input") fired.clear();
    let shortest = awaitsAnswer() ? DRAWING_MS : Infinity;
    timers.forEach((delay) => (shortest = Math.min(shortest, delay)));
    let detail = `${shortest} ${closedRoots} ${Number(printed !== null)}`;
    if (about === "printed") {
      detail = JSON.stringify(printed && { ...printed, showing: printed.own && printed.html === copyOfDocument() });
      printed = null;
    }
    window.dispatchEvent(new CustomEvent("CHANNEL-answer", { detail }));
    if (about === "taken") closeWhenTaken();
  }

  /** @param {CustomEvent<typeof printed>} event */
  const keep = (event) => (printed = event.detail);

  /** Writing a document anew removes its window's listeners. */
  function hear() {
    apply(listen, window, ["CHANNEL-ask", answer]);
    apply(listen, window, ["CHANNEL-printed", keep]);
  }
  hear();
})();
