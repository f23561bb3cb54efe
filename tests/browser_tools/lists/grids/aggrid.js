import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { app, bills, fields, pin } from "./bills.js";

ModuleRegistry.registerModules([AllCommunityModule]);
app.style.height = "500px";
const button = ({ data }) =>
  Object.assign(document.createElement("button"), { textContent: "Pin", onclick: () => pin(data) });
createGrid(app, {
  rowData: bills,

  columnDefs: [...fields.map((field, at) => ({ field, pinned: at ? null : "left" })), { cellRenderer: button }],
});
