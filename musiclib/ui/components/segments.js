// The table of segments to correct. Its rows are updated in place, so that it keeps its scroll
// position and its focus. The last row is empty, for a new segment.

const COLUMNS = ["Start", "End", "Label"];

export default function ({ parentElement, data, setStateValue }) {
  const { recording, rows, answered } = JSON.parse(new TextDecoder().decode(data));
  const body = parentElement.querySelector("tbody");
  const cells = (row) => [...row.querySelectorAll("input, select")];

  // Edits are sent until the server has answered them, since two events can reach it as one.
  body.edits = (body.edits ?? []).filter((edit) => edit.number > answered);

  function send(row) {
    const texts = cells(row).map((cell) => cell.value);
    if (!row.segment && !(texts[0] && texts[1])) return;
    body.count = Math.max(body.count ?? 0, answered) + 1;
    body.edits.push({ number: body.count, recording, old: row.segment, texts });
    for (const cell of cells(row)) cell.isTyped = false;
    setStateValue("event", { id: Math.random(), edits: body.edits });
  }

  function draw() {
    while (body.rows.length > rows.length + 1) body.rows[rows.length].remove();
    while (body.rows.length < rows.length + 1) {
      const row = parentElement.querySelector("template").content.cloneNode(true);
      body.insertBefore(row, body.lastElementChild);
    }
    [...body.rows].forEach((row, index) => {
      const { segment = null, texts = ["", "", "vocal"] } = rows[index] ?? {};
      row.segment = segment;
      cells(row).forEach((cell, column) => {
        if (!cell.isTyped) cell.value = texts[column];
        cell.ariaLabel = `${COLUMNS[column]} of ${segment ? `segment ${index + 1}` : "a new segment"}`;
        cell.placeholder = segment ? "" : ["New, from 0:15", "to 0:20"][column];
      });
    });
  }

  body.oninput = ({ target }) => (target.isTyped = true);
  body.onchange = ({ target }) => send(target.closest("tr"));
  if (!body.edits.length) draw();
  body.listening?.abort();
  const listening = (body.listening = new AbortController());
  holdDownloads(body, () => !body.edits.length, listening.signal);
  return () => listening.abort();
}
