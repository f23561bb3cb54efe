// Requests to the server. A failure is an ApiError whose message can be shown as it is.

const NO_ANSWER = [0, 502, 503, 504];
const UNREACHABLE = "Gofer cannot be reached. Check this phone's connection and that the server is running.";

export class ApiError extends Error {
  /** @param {string} message @param {number} status 0 when no answer came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether Gofer itself turned the request down, so that an automatic retry is pointless. */
  get final() {
    return ![...NO_ANSWER, 401, 408, 429].includes(this.status);
  }
}

/**
 * An API address with every value escaped.
 * @param {TemplateStringsArray} parts @param {(string | number)[]} values
 */
export const path = (parts, ...values) => "/api" + String.raw(parts, ...values.map(encodeURIComponent));

/**
 * The answer's JSON, or its text.
 * @param {string} method @param {string} url @param {unknown} [body] @returns {Promise<any>}
 */
export async function api(method, url, body, timeoutMs = 20_000) {
  let response, text;
  try {
    response = await fetch(url, {
      method,
      headers: body === undefined || body instanceof Blob ? {} : { "Content-Type": "application/json" },
      body: body instanceof Blob ? body : JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(timeoutMs),
    });
    text = await response.text();
  } catch {
    throw new ApiError(UNREACHABLE, 0);
  }
  if (!response.ok) throw refusal(response.status, text);
  return text && response.headers.get("Content-Type")?.includes("/json") ? JSON.parse(text) : text;
}

/**
 * By XMLHttpRequest, since `fetch` reports no progress of an upload.
 * @param {string} url @param {Blob} file @param {(share: number) => void} progress @param {AbortSignal} signal
 * @returns {Promise<{name: string}>} The file as it is held.
 */
export function upload(url, file, progress, signal) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => progress(event.loaded / event.total);
    request.onloadend = () =>
      request.status === 200 ? resolve(JSON.parse(request.responseText)) : reject(refusal(request.status, request.responseText));
    signal.addEventListener("abort", () => request.abort());
    request.open("POST", url);
    request.send(file);
  });
}

/** @param {string} url */
export const socketTo = (url) => new WebSocket(location.origin.replace("http", "ws") + url);

/** @param {number} status @param {string} text */
export function refusal(status, text) {
  if (status === 401) dispatchEvent(new Event("unpaired"));
  let message = NO_ANSWER.includes(status) ? UNREACHABLE : `Gofer answered with HTTP ${status}.`;
  try {
    message = JSON.parse(text).error ?? message;
  } catch {
    // A proxy's own error page.
  }
  return new ApiError(message, status);
}
