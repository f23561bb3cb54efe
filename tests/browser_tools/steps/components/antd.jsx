import { AutoComplete, DatePicker, Form, Input, Select, Switch, Table } from "antd";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { countries, findCities, hold, part, rows, states, toppings } from "./data.js";

const optionsOf = (names) => names.map((value) => ({ value, label: value }));
const item = (label, field) => <Form.Item label={label} name={label}>{field}</Form.Item>;

function Search({ Field, label, ...given }) {
  const [names, setNames] = useState([]);
  const search = { onSearch: (text) => findCities(text).then(setNames) };
  const heard = { [Field === Select ? "onChange" : "onSelect"]: (value) => hold(label, value) };
  return item(label, <Field options={optionsOf(names)} showSearch={search} {...heard} {...given} />);
}

// As in the library's own example of editable cells: a click turns the text into a field.
function Cell({ row, field, save }) {
  const [editing, setEditing] = useState(false);
  const end = (value) => (save({ ...row, [field]: value }), setEditing(false));
  const leave = (event) => end(Number(event.target.value));
  if (!editing) return <div onClick={() => setEditing(true)}>{row[field]}</div>;
  if (field === "state") return <Select autoFocus value={row.state} options={optionsOf(states)} onChange={end} />;
  return <Input autoFocus defaultValue={row[field]} onPressEnter={leave} onBlur={leave} />;
}

function Grid() {
  const [data, setData] = useState(rows);
  const save = (row) => {
    setData(data.map((each) => (each.id === row.id ? row : each)));
    hold(row.item, [row.quantity, row.state]);
  };
  const column = (title, field) => ({ title, render: (_, row) => <Cell row={row} field={field} save={save} /> });
  const columns = [{ title: "Item", dataIndex: "item" }, column("Quantity", "quantity"), column("State", "state")];
  const selection = { onChange: (ids) => hold("ticked", ids) };
  return <Table rowKey="id" dataSource={data} columns={columns} rowSelection={selection} scroll={{ y: 300 }} />;
}

const parts = {
  select: [
    item("Country", <Select options={optionsOf(countries)} onChange={(value) => hold("Country", value)} />),
    item("Toppings", <Select mode="multiple" options={optionsOf(toppings)} onChange={(value) => hold("Toppings", value)} />),
  ],
  autocomplete: [<Search Field={AutoComplete} label="City" />, <Search Field={Select} label="Stops" mode="multiple" />],
  range: item(
    "Stay",
    <DatePicker.RangePicker
      placeholder={["Check-in", "Check-out"]}
      onChange={(_, [from, to]) => (hold("Check-in", from), hold("Check-out", to))}
    />,
  ),
  time: item("Pick-up", <DatePicker showTime onChange={(day) => hold("Pick-up", day.format("YYYY-MM-DD HH:mm"))} />),
  switch: ["Alerts", "Digest"].map((label, at) =>
    item(label, <Switch defaultChecked={at > 0} onChange={(on) => hold(label, on)} />),
  ),
  grid: <Grid />,
};

createRoot(document.querySelector("#app")).render(<Form style={{ width: 600 }}>{parts[part]}</Form>);
