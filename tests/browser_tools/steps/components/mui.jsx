import { Autocomplete, FormControl, FormControlLabel, InputLabel, MenuItem, Select } from "@mui/material";
import { Stack, Switch, TextField } from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DatePicker, DateTimePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import { countries, findCities, hold, part, rows, states, toppings } from "./data.js";

function List({ label, options, multiple }) {
  const [value, setValue] = useState(multiple ? [] : "");
  const change = (event) => (setValue(event.target.value), hold(label, event.target.value));
  return (
    <FormControl>
      <InputLabel id={label}>{label}</InputLabel>
      <Select labelId={label} label={label} multiple={multiple} value={value} onChange={change}>
        {options.map((each) => <MenuItem key={each} value={each}>{each}</MenuItem>)}
      </Select>
    </FormControl>
  );
}

function Search({ label, multiple }) {
  const [options, setOptions] = useState([]);
  return (
    <Autocomplete
      multiple={multiple}
      options={options}
      onInputChange={(_, text) => findCities(text).then(setOptions)}
      onChange={(_, value) => hold(label, value)}
      renderInput={(given) => <TextField {...given} label={label} />}
    />
  );
}

const columns = [
  { field: "item", headerName: "Item" },
  { field: "quantity", headerName: "Quantity", type: "number", editable: true },
  { field: "state", headerName: "State", type: "singleSelect", valueOptions: states, editable: true, width: 160 },
];
const parts = {
  select: [<List label="Country" options={countries} />, <List label="Toppings" options={toppings} multiple />],
  autocomplete: [<Search label="City" />, <Search label="Stops" multiple />],
  range: ["Check-in", "Check-out"].map((label) => (
    <DatePicker label={label} onChange={(day) => hold(label, day?.format("YYYY-MM-DD"))} />
  )),
  time: <DateTimePicker label="Pick-up" onChange={(day) => hold("Pick-up", day?.format("YYYY-MM-DD HH:mm"))} />,
  switch: ["Alerts", "Digest"].map((label, at) => (
    <FormControlLabel label={label} control={<Switch defaultChecked={at > 0} onChange={(_, on) => hold(label, on)} />} />
  )),
  grid: (
    <DataGrid
      rows={rows}
      columns={columns}
      checkboxSelection
      disableRowSelectionOnClick
      processRowUpdate={(row) => (hold(row.item, [row.quantity, row.state]), row)}
      onRowSelectionModelChange={({ ids }) => hold("ticked", [...ids])}
    />
  ),
};

createRoot(document.querySelector("#app")).render(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Stack spacing={2} sx={{ width: 600, margin: 2 }}>{parts[part]}</Stack>
  </LocalizationProvider>,
);
