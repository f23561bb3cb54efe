import * as monaco from "monaco-editor";
import { hold } from "./data.js";

const app = document.querySelector("#app");
app.innerHTML = `<label>Script</label><div style="height: 200px"></div>`;
window.MonacoEnvironment = { getWorker: () => new Worker("data:text/javascript,") };
const editor = monaco.editor.create(app.lastChild, { value: "old words\nin two lines", language: "java" });
editor.onDidChangeModelContent(() => hold("Script", editor.getValue()));
