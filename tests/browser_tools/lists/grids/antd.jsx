import { Table } from "antd";
import { createRoot } from "react-dom/client";
import { app, bills, fields, paged, pin, titleOf } from "./bills.js";

const columns = [
  ...fields.map((field) => ({ dataIndex: field, title: titleOf(field), width: 150 })),
  { key: "pin", width: 100, render: (_, bill) => <button onClick={() => pin(bill)}>Pin</button> },
];
const way = paged ? { pagination: { pageSize: 50 } } : { virtual: true, pagination: false, scroll: { x: 600, y: 500 } };
createRoot(app).render(<Table rowKey="id" dataSource={bills} columns={columns} {...way} />);
