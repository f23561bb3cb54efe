import { AllCommunityModule, createGrid, ModuleRegistry } from "ag-grid-community";
import { hold, rows, states } from "./data.js";

ModuleRegistry.registerModules([AllCommunityModule]);
const app = document.querySelector("#app");
app.style.height = "300px";
createGrid(app, {
  rowData: rows,
  rowSelection: { mode: "multiRow" },
  columnDefs: [
    { field: "item" },
    { field: "quantity", editable: true },
    { field: "state", editable: true, cellEditor: "agSelectCellEditor", cellEditorParams: { values: states } },
  ],
  onCellValueChanged: ({ data }) => hold(data.item, [data.quantity, data.state]),
  onSelectionChanged: ({ api }) => hold("ticked", api.getSelectedRows().map((row) => row.id)),
});
