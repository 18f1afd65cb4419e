// If the job stops, nobody writes this page again. So the reader's own clock says when a run is overdue.
const overdue = document.currentScript.dataset.overdue;
for (const line of document.querySelectorAll("[data-fresh-until]:has(.late)")) {
  if (new Date() <= new Date(line.dataset.freshUntil + "T23:59:59")) continue;
  line.querySelector(".late").hidden = false;
  if (["failed", "gate_failed", "critical"].includes(line.dataset.status)) continue;
  line.querySelector(".now").hidden = true;
  line.dataset.status = "overdue";
  const entry = document.querySelector(line.querySelector(".state a").hash);
  for (const place of [line, entry]) {
    Object.assign(place.querySelector(".status"), { className: "status overdue", textContent: overdue });
  }
}
for (const total of document.querySelectorAll(".tally [data-status]")) {
  const lines = document.querySelectorAll(`.lines [data-status=${total.dataset.status}]`).length;
  total.hidden = !lines;
  total.lastElementChild.textContent = lines;
}
