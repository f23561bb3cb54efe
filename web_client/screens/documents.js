// Every file that Gofer holds, in any thread, found by name or content.

import { api, path } from "../app/api.js";
import { button } from "../app/dom.js";
import { day, dotted, hostOf, moment, size } from "../app/format.js";
import { threadLink } from "../app/place.js";
import { FROM_PHONE } from "../thread/fold.js";
import { bar, downloadRow, group, help, loading, nothing, row, screen, searchBox, sheet, toggle } from "./kit.js";

/**
 * @typedef {{id: number, name: string, size: number, origin: string, date: string, thread: string, seq: number,
 *   sealed: boolean, thread_sealed: boolean, passage: string | null}} Kept
 */

const PAGE = 100;

/** One more than is shown, if there is one. @param {string} words @param {number} shown */
async function firstDocuments(words, shown) {
  /** @type {Kept[]} */
  const found = [];
  for (let more = true; more && found.length <= shown;) {
    const page = await api("GET", path`/documents?q=${words}&skip=${found.length}&limit=${PAGE + 1}`);
    found.push(...page);
    more = page.length > PAGE;
  }
  return found;
}

export function open() {
  let [words, shown] = ["", PAGE];
  const list = loading(async (reload) => {
    const documents = await firstDocuments(words, shown);
    const more = () => ((shown += PAGE), reload());
    const rows = documents.slice(0, shown).map((kept) =>
      row({
        icon: kept.sealed || kept.thread_sealed ? "lock" : "file",
        title: kept.name,
        detail: kept.passage || dotted(day(kept.date), size(kept.size)),
        to: () => options(kept).then(reload),
      }),
    );
    return [
      group("", rows) ||
        nothing(
          words ? "No file has these words." : "Downloads, mail attachments and files that you attach are kept here.",
        ),
      documents.length > shown && button("button", more, "Show more"),
    ];
  });
  const search = searchBox("Search names and contents", (wanted) => {
    [words, shown] = [wanted, PAGE];
    list.reload();
  });
  return screen(bar("Files", "#/threads"), search, list);
}

/** @param {Kept} kept */
function options({ id, name, size: bytes, origin, date, thread, seq, sealed, thread_sealed }) {
  const view = row({ icon: "file", title: "Open", to: path`/documents/${id}/file` });
  view.setAttribute("target", "_blank");
  return sheet(name, () => [
    help(dotted(moment(date), size(bytes), `from ${origin === FROM_PHONE ? "your phone" : hostOf(origin)}`)),
    group(
      "",
      [
        view,
        downloadRow("Save", "", path`/documents/${id}/file?save=1`),
        row({ icon: "search", title: "Where it came from", to: threadLink(thread, "record", seq) }),
        thread_sealed
          ? row({ icon: "lock", title: "Sealed with its thread" })
          : toggle("Sealed", "Never used in another thread", sealed, (on) =>
              api("PATCH", path`/documents/${id}`, { sealed: on }),
            ),
      ],
      "It is kept until its thread is deleted.",
    ),
  ]);
}
