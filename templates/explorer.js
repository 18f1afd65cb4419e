// The threshold explorer. It moves between stops, at each of which the report holds exact counts.
// A place is a fraction of the way along the score's axis.
(() => {
  "use strict";
  const language = document.documentElement.lang;
  const count = (amount) => amount.toLocaleString(language, { maximumFractionDigits: amount < 10 ? 2 : 0 });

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

  function nearest(values, wanted) {
    const distances = values.map((value) => Math.abs(value - wanted));
    return distances.indexOf(Math.min(...distances));
  }

  // Each chart draws itself once and returns the function that moves its threshold.
  function histograms(svg, { bars, places, ticks, words, colours }, choose) {
    const { edges } = bars;
    const x = (place) => 14 + 212 * place;
    const panels = [["positives", 78, "fn", "tp"], ["negatives", 160, "tn", "fp"]].map(([name, floor, below, above]) => {
      const tallest = Math.max(...bars[name]) || 1;
      add(svg, "text", { x: x(0), y: floor - 68 }, words[name]);
      add(svg, "path", { class: "grid", d: `M${x(0)} ${floor}H${x(1)}` });
      const drawn = bars[name].map((amount, i) => {
        const height = amount ? Math.max(62 * Math.sqrt(amount / tallest), 1) : 0;
        const width = Math.max(x(edges[i + 1] ?? edges[i]) - x(edges[i]), 1.2);
        return add(svg, "rect", { x: x(edges[i]), y: floor - height, width, height });
      });
      return (place) => drawn.forEach((bar, i) => set(bar, { fill: colours[edges[i] < place ? below : above] }));
    });
    for (const [place, text] of ticks) add(svg, "text", { class: "middle", x: x(place), y: 172 }, text);
    add(svg, "text", { class: "middle", x: 120, y: 186 }, words.score);
    const line = add(svg, "path", { class: "curve" });
    const follow = (event) => {
      const box = svg.getBoundingClientRect();
      choose(nearest(places.map(x), (240 * (event.clientX - box.left)) / box.width));
    };
    // A finger that moves is scrolling the page, so only its tap counts.
    svg.addEventListener("click", follow);
    svg.addEventListener("pointermove", (event) => event.buttons && event.pointerType !== "touch" && follow(event));
    return (stop) => {
      panels.forEach((recolour) => recolour(places[stop]));
      set(line, { d: `M${x(places[stop])} 14V78m0 18V160` });
    };
  }

  function tradeOff(svg, { tp, fp, totals, words }) {
    if (!svg) return () => {};
    const x = (share) => 32 + 194 * share;
    const y = (share) => 160 - 138 * share;
    for (const share of [0, 0.25, 0.5, 0.75, 1]) {
      add(svg, "path", { class: "grid", d: `M32 ${y(share)}H226` });
      add(svg, "text", { class: "end", x: 28, y: y(share) + 3 }, `${share * 100}%`);
      add(svg, "text", { class: "middle", x: x(share), y: 172 }, `${share * 100}%`);
    }
    add(svg, "text", { x: 4, y: 10 }, words.right);
    add(svg, "text", { class: "middle", x: 129, y: 186 }, words.caught);
    const points = tp.map((caught, i) => caught + fp[i] && [x(caught / totals[0]), y(caught / (caught + fp[i]))]);
    add(svg, "polyline", { class: "curve", points: points.filter(Boolean).join(" ") });
    const dot = add(svg, "circle", {});
    return (stop) => set(dot, points[stop] ? { r: 4.5, cx: points[stop][0], cy: points[stop][1] } : { r: 0 });
  }

  function explore(root) {
    const model = JSON.parse(root.dataset.model);
    const { thresholds, totals, words } = model;
    const [box, slider] = root.querySelectorAll("input");
    const chart = (name) => root.querySelector(`[data-chart=${name}]`);
    const charts = [histograms(chart("histograms"), model, point), tradeOff(chart("tradeOff"), model)];

    function move(stop, remark = "") {
      const [tp, fp] = [model.tp[stop], model.fp[stop]];
      const [fn, tn] = [Math.max(totals[0] - tp, 0), Math.max(totals[1] - fp, 0)];
      const share = (part, rest) => (part + rest ? percent(part / (part + rest)) : words.undefined);
      const texts = {
        remark,
        tp: count(tp),
        fn: count(fn),
        fp: count(fp),
        tn: count(tn),
        recall: share(tp, fn),
        precision: share(tp, fp),
        false_positive_rate: share(fp, tn),
        accuracy: share(tp + tn, fp + fn),
        cost: model.costs[stop],
      };
      for (const element of root.querySelectorAll("[data-show]")) element.textContent = texts[element.dataset.show];
      slider.value = stop;
      box.value = thresholds[stop];
      set(slider, { "aria-valuetext": thresholds[stop] });
      charts.forEach((redraw) => redraw(stop));
    }

    function point(stop) {
      move(stop);
      slider.focus({ preventScroll: true });
    }

    function goTo(threshold) {
      const stop = Number.isNaN(threshold) ? Number(slider.value) : nearest(thresholds, threshold);
      move(stop, thresholds[stop] === threshold ? "" : words.nearest);
    }

    slider.addEventListener("input", () => move(Number(slider.value)));
    box.addEventListener("change", () => goTo(box.valueAsNumber));
    // The box's own arrows step by 1, which is the whole scale of a probability.
    box.addEventListener("keydown", (event) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      goTo(box.valueAsNumber);
      move(Math.min(Math.max(Number(slider.value) + step, 0), thresholds.length - 1));
    });
    for (const button of root.querySelectorAll("button")) button.addEventListener("click", () => goTo(Number(button.value)));
    move(nearest(thresholds, model.start));
  }

  document.querySelectorAll(".explorer").forEach(explore);
  for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
})();
