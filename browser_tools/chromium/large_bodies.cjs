// Loaded into Playwright's process before Playwright is.
//
// Chromium puts a body that a page holds in memory into each event about the request, and has no option against that.
// This takes a large file out, as Chromium itself does for one on the disk. Text stays: the guard reads it.

const { isUtf8 } = require("node:buffer");

const LARGE = 4 << 20;
const parse = JSON.parse;

const isFile = ({ bytes }) => bytes?.length > LARGE && !isUtf8(Buffer.from(bytes, "base64"));

JSON.parse = (text, reviver) => {
  const message = parse(text, reviver);
  if (text?.length > LARGE) {
    // A Playwright server wraps the browser's event in one of its own.
    const request = message?.params?.request ?? message?.params?.params?.request;
    const parts = request?.postDataEntries ?? [];
    const kept = parts.map((part) => (isFile(part) ? {} : part));
    if (kept.some((part, index) => part !== parts[index])) {
      request.postDataEntries = kept;
      delete request.postData;
    }
  }
  return message;
};
