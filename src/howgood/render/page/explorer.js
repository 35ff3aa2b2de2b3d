// The threshold explorer. It only picks among stored cuts, by the library's own rules.
(() => {
  "use strict";
  const stops = JSON.parse(document.getElementById("stops").textContent);
  const root = document.getElementById("explorer");
  const form = root.querySelector("form");
  const field = form.elements;
  const last = stops.flagged.length - 1;
  const cases = stops.tp[last];
  const others = stops.fp[last];
  const total = cases + others;
  const SLACK = 1e-12;

  // Numbers are written as wording.py writes them. Python rounds an exact half to even.
  function fixed(value, decimals) {
    const exact = value.toFixed(decimals + 40);
    const down = /[02468]\.?50{39}$/.test(exact);
    const text = down ? exact.slice(0, -40).replace(/\.$/, "") : value.toFixed(decimals);
    return text.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
  }
  function inside(share, scale, decimals) {
    const atEnd = () => [0, scale].includes(Number(fixed(scale * share, decimals)));
    while (decimals < 10 && share !== 0 && share !== 1 && atEnd()) decimals += 1;
    return fixed(scale * share, decimals);
  }
  function number(value) {
    const size = Math.abs(value);
    if (!size) return "0";
    if (size < 1e-6 || size >= 1e15) return value.toPrecision(3);
    const decimals = Math.max(0, 2 - Math.floor(Math.log10(size)));
    return decimals ? fixed(value, decimals).replace(/\.?0+$/, "") : fixed(value, 0);
  }
  const percent = (part, whole) => (whole ? `${inside(part / whole, 100, 0)}%` : "none");
  const plural = (count, noun) => `${fixed(count, 0)} ${noun}${count === 1 ? "" : "s"}`;
  const amount = (count) => (stops.weighted ? number(count) : fixed(count, 0));

  // A comma may only part thousands: "0,5" is refused, not read as 5.
  function parsed(text) {
    if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
    const plain = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text) ? text.replaceAll(",", "") : text;
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
  }

  class Problem extends Error {}
  function refuse(input, message) {
    input.setAttribute("aria-invalid", "true");
    throw new Problem(message);
  }

  function typedCosts() {
    const [alarm, miss] = [field.alarm, field.miss].map((input) => {
      const text = input.value.trim();
      if (!text) return null;
      const cost = parsed(text);
      if (!(cost >= 0 && cost < 1e100)) refuse(input, "A cost is a number, 0 or more.");
      return cost;
    });
    return alarm === null || miss === null ? null : { alarm, miss };
  }

  function lastStop(fits) {
    let at = 0;
    while (at < last && fits(at + 1)) at += 1;
    return at;
  }

  // The last stop that fits: a capacity is never exceeded, and a tie never split.
  function typedCapacity() {
    const text = field.capacity.value.trim();
    if (!text) return null;
    const isShare = text.endsWith("%");
    const size = parsed(isShare ? text.slice(0, -1).trim() : text);
    if (!(isShare ? size >= 0 && size <= 100 : Number.isInteger(size) && size >= 0)) {
      refuse(field.capacity, "A capacity is a whole number of rows, or a share such as 10%.");
    }
    const room = (size / 100) * total * (1 + SLACK);
    return lastStop((i) => (isShare ? stops.tp[i] + stops.fp[i] <= room : stops.flagged[i] <= size));
  }

  // Of cuts that cost the same to twelve digits, the one with the fewest flags.
  function cheapest({ alarm, miss }, limit) {
    const atStake = alarm * others + miss * cases || 1;
    const merit = (i) => Math.round((miss * stops.tp[i] - alarm * stops.fp[i]) / atStake / SLACK);
    let best = 0;
    for (let i = 1; i <= limit; i += 1) if (merit(i) > merit(best)) best = i;
    return best;
  }

  function byRules(costs) {
    const limit = typedCapacity();
    const cut = stops.complete ? "cut" : "stop";
    if (costs) {
      const within = limit === null ? "" : " within that capacity";
      return [cheapest(costs, limit ?? last), `No ${cut}${within} is cheaper at these two costs.`];
    }
    if (limit === null) return [Number(field.stop.value), ""];
    if (limit === last) return [limit, "Every row fits that capacity."];
    const next = stops.flagged[limit + 1] - stops.flagged[limit];
    const tied = stops.complete && next > 1;
    return [
      limit,
      tied
        ? `The next ${plural(next, "row")} are tied and do not all fit.`
        : `The next ${cut} would exceed that capacity.`,
    ];
  }

  function byThreshold() {
    const typed = parsed(field.threshold.value.trim());
    if (Number.isNaN(typed)) refuse(field.threshold, "A threshold is a number, such as 0.5.");
    const at = lastStop((i) => parsed(stops.threshold[i]) >= typed);
    const same = stops.complete || at === last || (at && parsed(stops.threshold[at]) === typed);
    if (same) return [at, "", field.threshold.value.trim()];
    return [at, "This is the nearest stop above the threshold that you typed."];
  }

  function sentence(at, threshold, tp, fp) {
    if (!at) return "Flagging nobody catches nothing and raises no false alarm.";
    const rows = plural(stops.flagged[at], "row");
    const caught = stops.weighted
      ? `${percent(tp, cases)} of the real cases`
      : `${amount(tp)} of ${plural(cases, "real case")}`;
    const facts = [
      cases ? `catches ${caught}` : "has no real case to catch",
      `${percent(tp, tp + fp)} of its flags are right`,
    ];
    return `A cut at ${threshold} flags ${rows} and ${facts.join("; ")}.`;
  }

  const slot = (name) => root.querySelector(`[data-show="${name}"]`);

  function show(at, threshold, why, costs) {
    // Sums of weights differ by rounding, which must not leave a cell just off 0.
    const left = (whole, part) => (stops.weighted && whole - part <= 1e-13 * total ? 0 : whole - part);
    const [tp, fp] = [stops.tp[at], stops.fp[at]];
    const [fn, tn] = [left(cases, tp), left(others, fp)];
    const cost = costs ? costs.alarm * fp + costs.miss * fn : stops.cost?.[at];
    const texts = {
      sentence: `${sentence(at, threshold, tp, fp)} ${why}`.trim(),
      flagged: fixed(stops.flagged[at], 0),
      precision: percent(tp, tp + fp),
      recall: percent(tp, tp + fn),
      specificity: percent(tn, tn + fp),
      accuracy: percent(tp + tn, tp + tn + fp + fn),
      f1: tp + fp + fn ? inside((2 * tp) / (2 * tp + fp + fn), 1, 2) : "none",
      cost: cost === undefined ? "" : number(cost),
    };
    for (const [name, text] of Object.entries(texts)) slot(name).textContent = text;
    slot("cost").parentNode.hidden = cost === undefined;
    slot("cost").previousSibling.textContent = `Cost at ${costs ? "your" : "the report's"} prices`;
    for (const [name, count] of Object.entries({ tn, fp, fn, tp })) {
      const share = count / (name === "tp" || name === "fn" ? cases : others);
      const shade = [0, 0.05, 0.2, 0.5, 0.8].filter((step) => share > step).length;
      slot(name).textContent = amount(count);
      slot(name).parentNode.className = `h${shade}${name.startsWith("t") ? " hit" : ""}`;
    }
    field.stop.value = at;
    field.stop.setAttribute("aria-valuetext", `${plural(stops.flagged[at], "row")} flagged`);
  }

  function update(source) {
    for (const input of field) input.removeAttribute("aria-invalid");
    slot("problem").textContent = "";
    const byHand = source === field.stop || source === field.threshold;
    if (byHand) field.capacity.value = "";
    // The slider has already moved, so a mistyped cost must not stop the figures following it.
    const costs = attempt(typedCosts);
    const chosen = attempt(() => {
      if (source === field.threshold) return byThreshold();
      return byHand ? [Number(field.stop.value), ""] : byRules(costs);
    });
    const [at, why, typed] = chosen ?? [Number(field.stop.value), ""];
    // The report's threshold, such as 0.5, may lie below the lowest score that it flags.
    const asReported = at === stops.start && stops.reported && !why;
    const threshold = typed ?? (asReported ? stops.reported : stops.threshold[at]);
    show(at, threshold, why, costs);
    if (source !== field.threshold) field.threshold.value = threshold ?? "";
    const half = Boolean(field.alarm.value.trim()) !== Boolean(field.miss.value.trim());
    if (half) slot("problem").textContent ||= "Type both costs to find the cheapest cut.";
  }

  function attempt(read) {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      slot("problem").textContent = error.message;
      return null;
    }
  }

  function restart() {
    form.reset();
    field.stop.value = stops.start;
    update(field.stop);
  }

  form.addEventListener("input", (event) => update(event.target));
  form.addEventListener("submit", (event) => event.preventDefault());
  field.back.addEventListener("click", restart);
  restart();
  root.hidden = false;
})();
