import { api, path } from "../app/api.js";
import { button, h, iconButton } from "../app/dom.js";
import { moment } from "../app/format.js";
import { ask, bar, confirmDelete, field, group, help, input, loading, nothing, row, screen, sheet } from "./kit.js";

export function open() {
  const content = loading(async (reload) => {
    /** @type {{id: string, name: string, paired_at: string, seen_at: string, current: boolean}[]} */
    const devices = await api("GET", path`/devices`);
    const rows = devices.map(({ id, name, paired_at, seen_at, current }) => {
      const consequence = `${current ? "This phone" : "It"} is signed out at once, and its notifications and pairing codes end.`;
      const revoke = () => confirmDelete(`Revoke ${name}?`, consequence, "Revoke", path`/devices/${id}`).then(reload);
      const detail = h(
        "span",
        "text",
        `Paired: ${moment(paired_at)}\n${current ? "This device" : `Last seen: ${moment(seen_at)}`}`,
      );
      const rename = () => {
        const box = input({ value: name, required: true, maxLength: 60, autofocus: true, autocapitalize: "sentences" });
        const store = () => api("PATCH", path`/devices/${id}`, { name: box.value });
        return ask("Name this device", "Save", store, field("Name", box)).then(reload);
      };
      const line = row({ icon: "phone", title: name, detail, end: iconButton("write", `Rename ${name}`, rename) });
      line.append(button("button plain", revoke, "Revoke"));
      return line;
    });
    return [
      group("", rows) || nothing("No device is paired."),
      button("button primary", () => showCode().then(reload), "Pair another device"),
    ];
  });
  return screen(bar("Devices", "#/settings"), content);
}

export async function showCode() {
  /** @type {{code: string, qr: string, minutes: number}} */
  const { code, qr, minutes } = await api("POST", path`/devices/pairing`, { origin: location.origin });
  await sheet("Pair another device", () => [
    h("img", { className: "qr", src: qr, alt: "QR code of the pairing link" }),
    h("p", "code", code),
    help(`Scan this, or open ${location.host} there and type the code. It works once, within ${minutes} minutes.`),
  ]);
}
