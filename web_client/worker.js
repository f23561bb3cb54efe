// The service worker: opens the app with no connection, and shows pushes. It keeps the app's own files and no data.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const CACHE = "app";
const PATIENCE_MS = 2500;
let unreachableUntil = 0;

/** @param {string} address */
function isAppFile(address) {
  const url = new URL(address, location.origin);
  return url.origin === location.origin && /^\/($|(app|thread|screens|styles|icons)\/)/.test(url.pathname);
}

/**
 * The server's copy whenever it answers, so that an upgrade shows at the next load.
 * @param {Request} request
 */
async function freshOrKept(request) {
  const cache = await caches.open(CACHE);
  const kept = await cache.match(request, { ignoreSearch: true, ignoreVary: true });
  const fresh = fetch(request).then((response) => {
    if (response.ok) cache.put(request, response.clone());
    return response;
  });
  if (!kept) return fresh;
  // Once one file has timed out, the others of the same load do not wait.
  const patience = Date.now() < unreachableUntil ? 0 : PATIENCE_MS;
  /** @type {Response | undefined} */
  const response = await Promise.race([fresh.catch(() => undefined), new Promise((end) => setTimeout(end, patience))]);
  if (response && response.status < 500) return response;
  if (patience) unreachableUntil = Date.now() + 2 * PATIENCE_MS;
  return kept;
}

/**
 * An open app is told where to go: `navigate` fails on an iPhone's Home Screen, and on a page that this does not control.
 * @param {string} link
 */
async function bringUp(link) {
  const [open] = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (link !== "/") await (await caches.open("tapped")).put("/tapped", Response.json({ link, at: Date.now() }));
  open?.postMessage("tapped");
  await (open ? open.focus().catch(() => worker.clients.openWindow(link)) : worker.clients.openWindow(link));
}

/** @param {PushSubscriptionOptions | undefined} options Those of the subscription that the browser has dropped. */
async function subscribeAgain(options) {
  const { key, endpoint } = await (await fetch("/api/push")).json();
  if (!options && !endpoint) return;
  const fresh = await worker.registration.pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  const body = JSON.stringify({ ...fresh.toJSON(), origin: location.origin });
  await fetch("/api/push", { method: "PUT", headers: { "Content-Type": "application/json" }, body });
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

/**
 * Keep these files and all that they import.
 * @param {string[]} addresses
 */
async function keep(addresses) {
  const cache = await caches.open(CACHE);
  const wanted = new Set(addresses.filter(isAppFile).map((address) => new URL(address, location.origin).href));
  for (const address of wanted) {
    if (!(await cache.match(address))) await cache.add(address);
    const text = address.endsWith(".js") ? await (await cache.match(address))?.text() : "";
    for (const [, name] of text?.matchAll(/ from "(\.[^"]+)"/g) ?? []) wanted.add(new URL(name, address).href);
  }
}

// The page names the files that it loaded before this worker could see them, and those that it will need.
worker.addEventListener("message", (event) => event.waitUntil(keep(event.data)));

worker.addEventListener("fetch", (event) => {
  if (event.request.method === "GET" && isAppFile(event.request.url)) event.respondWith(freshOrKept(event.request));
});

worker.addEventListener("push", (event) => {
  const { title, body, tag, link } = event.data?.json() ?? {};
  const options = { body, tag, renotify: Boolean(tag), data: link, icon: "/icons/icon-192.png" };
  event.waitUntil(worker.registration.showNotification(title ?? "Gofer", options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(bringUp(event.notification.data ?? "/"));
});

worker.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(subscribeAgain(event.oldSubscription?.options)));
