// Where the user is in the app: the address's fragment, so that Back and a reload do what they should.

let depth = -1;

/** @param {string} thread @param {(string | number)[]} rest */
export const threadLink = (thread, ...rest) => ["#/t", thread, ...rest].join("/");

/** @param {(parts: string[]) => void} show Called now and at each move. */
export function followPlace(show) {
  const moved = () => {
    depth = history.state?.depth ?? depth + 1;
    history.replaceState({ ...history.state, depth }, "");
    show(location.hash.split("/").slice(1).filter(Boolean));
  };
  addEventListener("hashchange", moved);
  moved();
}

/**
 * Move without leaving the present place in the history.
 * @param {string} link
 */
export function replacePlace(link) {
  history.replaceState({ depth }, "", link);
  dispatchEvent(new Event("hashchange"));
}

/** @param {string} parent Where to go if the app was opened at this place. */
export function goBack(parent) {
  if (depth > 0) history.back();
  else replacePlace(parent);
}

/** Tells the header and the list that a thread's title, cost or state has changed. */
export const threadsChanged = () => dispatchEvent(new Event("threads"));
