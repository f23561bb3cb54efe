// Standing approvals: the sites for which the user ticked "Always for this site".

import { api, path } from "../app/api.js";
import { button } from "../app/dom.js";
import { moment } from "../app/format.js";
import { bar, group, help, loading, nothing, row, screen } from "./kit.js";

export function open() {
  const content = loading(async (reload) => {
    /** @type {{origin: string, at: string}[]} */
    const sites = await api("GET", path`/standing-approvals`);
    const rows = sites.map(({ origin, at }) => {
      const revoke = () => api("DELETE", path`/standing-approvals?origin=${origin}`).then(reload);
      return row({ title: origin, detail: moment(at), end: button("button plain", revoke, "Revoke") });
    });
    return [group("", rows) || nothing("No site is trusted.")];
  });
  const note = help(
    "On these sites Gofer submits without asking, even what pays or deletes. Tick “Always for this site” on an approval to add one.",
  );
  return screen(bar("Trusted sites", "#/settings"), note, content);
}
