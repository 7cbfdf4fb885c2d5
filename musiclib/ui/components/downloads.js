// A download that is pressed straight after an edit waits for the server to answer that edit, so
// that the file holds it. Call this whenever the server answers; `owner` outlasts those calls.

function holdDownloads(owner, isSaved, signal) {
  const BUTTON = '[data-testid="stDownloadButton"]';
  const hold = (event) => {
    const holder = event.target.closest?.(BUTTON);
    if (!holder || isSaved()) return;
    event.stopPropagation();
    owner.heldDownload = holder.textContent;
  };
  document.addEventListener("click", hold, { capture: true, signal });
  if (!owner.heldDownload || !isSaved()) return;
  const label = owner.heldDownload;
  owner.heldDownload = null;
  setTimeout(() => {
    const holders = [...document.querySelectorAll(BUTTON)];
    holders.find((holder) => holder.textContent === label)?.querySelector("button").click();
  });
}
