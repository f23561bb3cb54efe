import { DataGrid } from "@mui/x-data-grid";
import { createRoot } from "react-dom/client";
import { app, bills, fields, pin, titleOf } from "./bills.js";

const columns = [
  ...fields.map((field) => ({ field, headerName: titleOf(field), width: 150 })),
  { field: "pin", headerName: "", renderCell: ({ row }) => <button onClick={() => pin(row)}>Pin</button> },
];
app.style.height = "600px";
createRoot(app).render(<DataGrid rows={bills} columns={columns} checkboxSelection />);
