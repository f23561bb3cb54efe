import { ElPagination, ElTable, ElTableColumn, ElTableV2 } from "element-plus";
import "element-plus/dist/index.css";
import { createApp, h, ref } from "vue";
import { app, bills, fields, paged, pin, titleOf } from "./bills.js";

const page = ref(1);
const button = (bill) => h("button", { onClick: () => pin(bill) }, "Pin");
const inPages = () => [
  h(ElTable, { data: bills.slice(page.value * 50 - 50, page.value * 50) }, () => [
    ...fields.map((prop) => h(ElTableColumn, { prop, label: titleOf(prop) })),
    h(ElTableColumn, null, ({ row }) => button(row)),
  ]),
  h(ElPagination, { total: 120, pageSize: 50, currentPage: page.value, onCurrentChange: (to) => (page.value = to) }),
];
const columns = [
  ...fields.map((key) => ({ key, dataKey: key, title: titleOf(key), width: 150 })),
  { key: "pin", width: 100, cellRenderer: ({ rowData }) => button(rowData) },
];
createApp({ render: paged ? inPages : () => h(ElTableV2, { columns, data: bills, width: 700, height: 550 }) }).mount(
  app,
);
