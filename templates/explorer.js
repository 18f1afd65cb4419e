// The threshold explorer. Entry i of each histogram counts edges[i] <= score < edges[i + 1], so the
// entries from the slider's position onward are exactly the rows that threshold flags.
(() => {
  "use strict";
  const language = document.documentElement.lang;
  const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);
  const count = (amount) => amount.toLocaleString(language, { maximumFractionDigits: amount < 100 ? 2 : 0 });

  function percent(share) {
    let digits = 1;
    const passesForNoneOrAll = () => share > 0 && share < 1 && Number((share * 100).toFixed(digits)) % 100 === 0;
    while (digits < 12 && passesForNoneOrAll()) digits += 1;
    return share.toLocaleString(language, { style: "percent", minimumFractionDigits: digits });
  }

  function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  function add(svg, tag, attributes, text = "") {
    const element = set(document.createElementNS(svg.namespaceURI, tag), attributes);
    element.textContent = text;
    return svg.appendChild(element);
  }

  // Each chart draws itself once and returns the function that moves its threshold.
  function histograms(svg, model, choose) {
    const { edges, words, colours } = model;
    const span = edges.at(-1) - edges[0] || 1;
    const x = (score) => 8 + (222 * (score - edges[0])) / span;
    const panels = [["positives", 78, "fn", "tp"], ["negatives", 160, "tn", "fp"]].map(([name, floor, below, above]) => {
      const tallest = Math.max(...model[name]) || 1;
      add(svg, "text", { x: 8, y: floor - 68 }, words[name]);
      add(svg, "path", { class: "grid", d: `M8 ${floor}H232` });
      const bars = model[name].map((amount, i) => {
        const height = amount ? Math.max(62 * Math.sqrt(amount / tallest), 1) : 0;
        const width = Math.max(x(edges[i + 1] ?? edges[i]) - x(edges[i]), 1.2);
        return add(svg, "rect", { x: x(edges[i]), y: floor - height, width, height });
      });
      return (position) => bars.forEach((bar, i) => set(bar, { fill: colours[i < position ? below : above] }));
    });
    for (const [score, text] of model.ticks) add(svg, "text", { class: "middle", x: x(score), y: 172 }, text);
    add(svg, "text", { class: "middle", x: 120, y: 186 }, words.score);
    const line = add(svg, "path", { class: "curve" });
    const drag = (event) => {
      if (!event.buttons) return;
      const box = svg.getBoundingClientRect();
      const distances = edges.map((edge) => Math.abs(x(edge) - (240 * (event.clientX - box.left)) / box.width));
      choose(distances.indexOf(Math.min(...distances)));
    };
    svg.addEventListener("pointerdown", drag);
    svg.addEventListener("pointermove", drag);
    return (position) => {
      panels.forEach((recolour) => recolour(position));
      set(line, { d: `M${x(edges[position])} 14V78m0 18V160` });
    };
  }

  function curve(svg, points, across, up) {
    if (!svg) return () => {};
    const x = (share) => 32 + 194 * share;
    const y = (share) => 160 - 138 * share;
    for (const share of [0, 0.25, 0.5, 0.75, 1]) {
      add(svg, "path", { class: "grid", d: `M32 ${y(share)}H226` });
      add(svg, "text", { class: "end", x: 28, y: y(share) + 3 }, `${share * 100}%`);
      add(svg, "text", { class: "middle", x: x(share), y: 172 }, `${share * 100}%`);
    }
    add(svg, "text", { x: 4, y: 10 }, up);
    add(svg, "text", { class: "middle", x: 129, y: 186 }, across);
    add(svg, "polyline", { class: "curve", points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") });
    const dot = add(svg, "circle", { r: 4.5 });
    return (a, b) => set(dot, Number.isNaN(a + b) ? { r: 0 } : { r: 4.5, cx: x(a), cy: y(b) });
  }

  for (const root of document.querySelectorAll(".explorer")) {
    const model = JSON.parse(root.dataset.model);
    const { words, positives, negatives } = model;
    const slider = root.querySelector("input");
    const chart = (name) => root.querySelector(`[data-chart=${name}]`);
    const show = (name, text) => (root.querySelector(`[data-show=${name}]`).textContent = text);
    const moveHistograms = histograms(chart("histograms"), model, move);
    const moveRoc = curve(chart("roc"), model.roc, words.fpr, words.tpr);
    const movePrecision = curve(chart("precisionRecall"), model.precisionRecall, words.recall, words.precision);

    function move(position) {
      const [fn, tp, tn, fp] = [positives, negatives].flatMap((a) => [sum(a.slice(0, position)), sum(a.slice(position))]);
      const shares = {
        accuracy: (tp + tn) / (tp + tn + fp + fn),
        precision: tp / (tp + fp),
        recall: tp / (tp + fn),
        false_positive_rate: fp / (fp + tn),
      };
      slider.value = position;
      set(slider, { "aria-valuetext": model.printed[position] });
      show("threshold", model.printed[position]);
      for (const [name, amount] of Object.entries({ tp, fn, fp, tn })) show(name, count(amount));
      for (const [name, share] of Object.entries(shares)) show(name, Number.isNaN(share) ? words.undefined : percent(share));
      moveHistograms(position);
      moveRoc(shares.false_positive_rate, shares.recall);
      movePrecision(shares.recall, shares.precision);
    }

    slider.addEventListener("input", () => move(Number(slider.value)));
    move(Number(slider.value));
  }
  for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
})();
