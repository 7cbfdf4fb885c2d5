// A table that sorts by the heading that is clicked. Streamlit's own would load pandas and Arrow,
// which take a seventh of the server's memory. Each cell is a value to sort by, and its text.

export default function ({ parentElement, data }) {
  const { label, headings, rows } = JSON.parse(new TextDecoder().decode(data));
  const table = parentElement.querySelector("table");
  table.ariaLabel = label;

  function made(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  function heading(text, column) {
    const cell = made("th", made("button", text));
    cell.onclick = () => {
      table.sign = table.column === column ? -table.sign : 1;
      table.column = column;
      draw();
    };
    return cell;
  }

  // An empty cell comes last either way.
  function compare(one, other) {
    const [a, b] = [one[table.column][0], other[table.column][0]];
    if (a === null || b === null) return (a === null) - (b === null);
    return table.sign * (typeof a === "string" ? a.localeCompare(b) : a - b);
  }

  function draw() {
    [...table.tHead.rows[0].cells].forEach((cell, column) => {
      cell.ariaSort = column !== table.column ? null : table.sign > 0 ? "ascending" : "descending";
    });
    const sorted = table.sign ? [...rows].sort(compare) : rows;
    table.tBodies[0].replaceChildren(
      ...sorted.map((row) => made("tr", ...row.map(([, text]) => made("td", text)))),
    );
  }

  table.tHead.rows[0].replaceChildren(...headings.map(heading));
  draw();
}
