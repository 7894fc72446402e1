// The page is complete without this. It only shows, hides and reorders what is there, so no text ever becomes markup.

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

document.querySelector("#theme")?.addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
});

/** @param {string} chosen */
function choose(chosen) {
  for (const node of all(".node")) node.setAttribute("aria-pressed", String(node.dataset.node === chosen));
  for (const edge of all(".edge")) edge.classList.toggle("chosen", (edge.dataset.ends ?? "").split(" ").includes(chosen));
  for (const details of all("[data-details]")) details.hidden = details.dataset.details !== chosen;
}

for (const node of all(".node")) {
  node.addEventListener("click", () => choose(node.dataset.node ?? ""));
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(node.dataset.node ?? "");
  });
}

const rows = all("#helpers tbody tr");
const headers = all("#helpers thead th");
const collator = new Intl.Collator(undefined, { numeric: true });

headers.forEach((header, column) =>
  header.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    /** @param {HTMLElement} row */
    const cell = (row) => row.children[column].textContent ?? "";
    rows.sort((a, b) => sign * collator.compare(cell(a), cell(b)));
    document.querySelector("#helpers tbody")?.append(...rows);
  }),
);

document.querySelector("#filter")?.addEventListener("input", (event) => {
  const words = /** @type {HTMLInputElement} */ (event.target).value.toLowerCase().split(/\s+/);
  for (const row of rows) row.hidden = !words.every((word) => row.textContent?.toLowerCase().includes(word));
  for (const count of all("#shown")) count.textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
});
