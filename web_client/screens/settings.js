import { api, path } from "../app/api.js";
import { save } from "../app/saved.js";
import { bar, group, help, loading, row, screen } from "./kit.js";

export function open() {
  const content = loading(async () => {
    /** @type {Me} */
    const me = await api("GET", path`/me`);
    save("me", me);
    return [
      group("What Gofer works with", [
        row({ icon: "model", title: "Model and limits", detail: me.model ?? "None: plain commands only", to: "#/model" }),
        row({ icon: "mail", title: "Mailboxes", detail: "To search, read and send mail", to: "#/mail" }),
        row({ icon: "key", title: "Secrets", detail: "Passwords, codes and payment cards", to: "#/secrets" }),
      ]),
      group("Trust", [
        row({ icon: "alert", title: "When Gofer asks", detail: "Before what is final, or every change", to: "#/asking" }),
        row({ icon: "check", title: "Trusted sites", detail: "Where Gofer need not ask", to: "#/trusted" }),
        row({ icon: "phone", title: "Devices", detail: "Pair one, or sign one out", to: "#/devices" }),
      ]),
      group("This phone", [
        row({
          icon: "bell",
          title: "Notifications",
          detail: "And adding Gofer to the Home Screen",
          to: "#/notifications",
        }),
      ]),
      help(`Gofer ${me.version}.`, me.warming && " Memory is still fetching its search model."),
    ];
  });
  return screen(bar("Settings", "#/threads"), content);
}
