// Files into and out of the page. They travel as base64, in parts, since the browser may be on another machine.

let incoming = [];
let outgoing = null;

const fileInputsIn = (root) => [...root.querySelectorAll("input[type=file]")].filter((el) => !el.disabled);

function fileFields() {
  walk();
  const listed = seen.controls.filter((control) => control.kind === "file" && !isDisabled(control.el));
  const all = listed.length
    ? listed
    : fileInputsIn(document).map((el) => ({ el, kind: "file", name: nameFromCode(el) }));
  const takers = seen.controls.filter(
    (control) =>
      PRESSED.has(control.kind) &&
      /\b(attach|upload|browse|(choose|select|add|drop) (a |your )?(file|photo|image|document)s?)\b/i.test(
        control.name,
      ),
  );
  const zones = byText("drop").map(({ control }) => control);
  return {
    found: (all.length ? all : takers.length ? takers : zones).map((control) => summary(control, [all.length ? 0 : 1])),
    ...outlook(),
  };
}

/** The file field that a control is, labels, or stands right next to. */
function fileFieldOf(id) {
  const { el, kind } = known.get(id);
  const button = nearest(el, "button,input", 3);
  const own = kind === "file" ? el : nearest(el, "label")?.control;
  const wrapper =
    button && submits(button)
      ? formOf(button)
      : nearest(el, (each) => each !== document.body && !is(each, "form") && fileInputsIn(each).length, 1);
  const near = own?.type === "file" ? [own] : wrapper ? fileInputsIn(wrapper) : [];
  return near.length === 1 ? takerOf(near[0]) : null;
}

function takerOf(el) {
  const form = formOf(el);
  const action = form && URL.parse(attr(form, "action"), document.baseURI);
  return {
    id: remember({ el, kind: "file", name: "" }).id,
    accept: attr(el, "accept"),
    urls: [/^https?:$/.test(location.protocol) ? location.href : origin, ...(action?.host ? [action.href] : [])],
  };
}

function dropZone(id) {
  return takerOf(known.get(id).el);
}

/** Files that were handed to earlier pages of this thread. A form that comes back may still carry one. */
function noteHandedOver(names) {
  for (const name of names) handedOver.add(name);
}

function takeBack(name) {
  handedOver.delete(name);
}

function holdsFile(id) {
  return known.get(id).el.files?.length > 0;
}

function wasEmptied(id) {
  const { el } = known.get(id);
  return el.type === "file" && el.isConnected && shows(el) && !el.files.length;
}

function receivePart(encoded, first) {
  if (first) incoming = [];
  incoming.push(Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0)));
}

/** Gives the received file to a file field, or drops it on anything else. False if nothing there takes drops. */
async function handOver(id, name, type) {
  const { el } = known.get(id);
  const transfer = new DataTransfer();
  const earlier = el.type === "file" && el.multiple ? [...el.files].filter((file) => file.name !== name) : [];
  for (const file of [...earlier, new File(incoming, name, { type })]) transfer.items.add(file);
  incoming = [];
  handedOver.add(name);
  if (el.type === "file") {
    el.files = transfer.files;
    fire(el, "input", "change");
    return true;
  }
  const { x, y, width, height } = boxOf(el);
  const details = {
    dataTransfer: transfer,
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: x + width / 2,
    clientY: y + height / 2,
  };
  let taken = false;
  for (const kind of ["dragenter", "dragover", "drop"]) taken = !el.dispatchEvent(new DragEvent(kind, details));
  return taken;
}

/** Addresses of the documents that this page only frames: itself if it is no web page, else what it embeds. */
function shownFiles() {
  if (!/html/.test(document.contentType)) return { urls: [location.href], frames: [], news: [], unsearched: false };
  walk();
  const embedded = [
    ...document.querySelectorAll("embed[src],object[data],iframe[src^='blob:'],iframe[src^='data:']"),
  ].map((el) => el.src || el.data);
  const images = [...document.images].filter(drawn);
  const alone = images.length === 1 && document.body.innerText.trim().length < 200 ? [images[0].currentSrc] : [];
  return { urls: [...embedded, ...alone], ...outlook() };
}

/** Makes a form answer in this tab, where a document that is sent only once can be caught. */
function keepInTab(id) {
  const { el } = known.get(id);
  if (submits(el) && /^_blank$/i.test(attr(el, "formtarget") || attr(formOf(el), "target")))
    el.setAttribute("formtarget", "_self");
  return attr(el, "download");
}

/** Whether a link is named like a file of this site, and a script would take its click, as a rule to a viewer. */
function previewsFile(id) {
  const { el, name } = known.get(id);
  return (
    /\.(pdf|docx?|xlsx?|csv|txt|zip|ics|eml)\b/i.test(name) &&
    el.origin === origin &&
    el.hasAttribute("onclick") &&
    !el.hasAttribute("download")
  );
}

async function fetchFile(url, limit) {
  const response = await fetch(url, { credentials: "include", cache: "force-cache" }).catch(() => null);
  if (!response) return null;
  const stated = Number(response.headers.get("content-length"));
  outgoing = stated > limit ? null : await response.blob();
  return {
    status: response.status,
    size: outgoing?.size ?? stated,
    type: response.headers.get("content-type") ?? "",
    disposition: response.headers.get("content-disposition") ?? "",
  };
}

async function sendPart(start, size) {
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onloadend = resolve;
    reader.readAsDataURL(outgoing.slice(start, start + size));
  });
  return reader.result.slice(reader.result.indexOf(",") + 1);
}
