// Runs among the page's own scripts. It declines what the browser would ask in a window of its own, which no step and no
// phone can answer, and which would shut the page off from all input. It tells of each by an alert that starts with
// CHANNEL. The page can undo it, so nothing that guards the user rests on it.
(() => {
  const { apply } = Reflect;
  const { alert, Promise, DOMException } = window;
  /** @param {"passkey" | "app" | "screen"} what */
  const tell = (what) => apply(alert, window, [`CHANNEL ${what}`]);
  /** As when a person closes the prompt. @param {"passkey" | "screen"} what */
  const decline = (what) => {
    tell(what);
    return Promise.reject(new DOMException("The operation either timed out or was not allowed.", "NotAllowedError"));
  };
  /** @param {any} owner @param {string} name @param {(original: Function, self: unknown, args: any[]) => unknown} call */
  const intercept = (owner, name, call) => owner?.[name] && (owner[name] = new Proxy(owner[name], { apply: call }));

  for (const name of ["get", "create"]) {
    intercept(window.CredentialsContainer?.prototype, name, (original, self, args) => {
      const { publicKey, mediation, signal } = args[0] ?? {};
      if (!publicKey) return apply(original, self, args);
      if (mediation !== "conditional") return decline("passkey");
      // That only offers passkeys beside a field, and nobody picks one.
      return new Promise((_, reject) => {
        signal?.throwIfAborted();
        signal?.addEventListener("abort", () => reject(signal.reason));
      });
    });
  }

  intercept(window.MediaDevices?.prototype, "getDisplayMedia", () => decline("screen"));

  // These too open the system's own dialogs. Without them a page uses a file field or a download, as on a phone.
  for (const name of ["showOpenFilePicker", "showSaveFilePicker", "showDirectoryPicker"]) Reflect.deleteProperty(window, name);

  intercept(Document.prototype, "execCommand", (original, self, args) =>
    /^print$/i.test(args[0]) ? (window.print(), true) : apply(original, self, args),
  );

  window.navigation?.addEventListener("navigate", (event) => {
    if (/^(https?|about|blob|data|file|javascript|chrome[\w-]*):/.test(event.destination.url)) return;
    event.preventDefault();
    tell("app");
  });
})();
