import { javascript } from "@codemirror/lang-javascript";
import { basicSetup, EditorView } from "codemirror";
import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets.js";
import "codemirror5/lib/codemirror.css";
import "codemirror5/mode/javascript/javascript.js";
import { hold, part } from "./data.js";

const app = document.querySelector("#app");
const old = "old words\nin two lines";
if (part === "codemirror5") {
  app.innerHTML = `<label for="script">Script</label><textarea id="script">${old}</textarea>`;
  const editor = CodeMirror.fromTextArea(app.lastChild, { lineNumbers: true, autoCloseBrackets: true });
  editor.on("change", () => hold("Script", editor.getValue()));
} else {
  app.innerHTML = "<label>Script</label>";
  const heard = EditorView.updateListener.of(({ state }) => hold("Script", state.doc.toString()));
  new EditorView({ doc: old, parent: app, extensions: [basicSetup, javascript(), heard] });
}
