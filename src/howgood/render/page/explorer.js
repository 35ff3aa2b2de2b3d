
// The threshold explorer. It only picks among stored cuts, by the library's own rules.
const stops = JSON.parse(document.getElementById("stops").textContent);
const root = document.getElementById("explorer");
const form = root.querySelector("form");
const field = form.elements;
const prices = [field.alarm, field.miss, field.benefit];
const last = stops.flagged.length - 1;
const cases = stops.tp[last];
const others = stops.fp[last];
const total = cases + others;
const SLACK = 1e-12;

const typed = (input) => input.value.trim();
const amount = (count) => (stops.weighted ? number(count) : fixed(count, 0));
// Sums of weights differ by rounding, which must not leave a cell just off 0.
const left = (whole, part) => (stops.weighted && whole - part <= 1e-13 * total ? 0 : whole - part);

class Problem extends Error {}
function refuse(input, message) {
  input.setAttribute("aria-invalid", "true");
  throw new Problem(message);
}

// The total cost at each stop, or null where no price is typed.
function typedCosts() {
  if (stops.cost && prices.every((input) => input.value === input.defaultValue)) return stops.cost;
  const [alarm, miss, benefit] = prices.map((input) => {
    if (!typed(input)) return null;
    const price = parsed(typed(input));
    if (price >= 0 && price <= 1e100) return price;
    if (input.value === input.defaultValue) {
      refuse(input, "A column of prices serves only with the report's other prices. Type a number.");
    }
    refuse(input, "A price is a number, 0 or more, without commas: 0.5 or 1000.");
  });
  if (alarm === null && miss === null && !benefit) return null;
  if (alarm === null || miss === null) {
    refuse(alarm === null ? field.alarm : field.miss, "Type both costs; either may be 0.");
  }
  if (!(alarm || miss || benefit)) refuse(field.miss, "At least one price must be above 0.");
  return stops.tp.map((tp, i) => alarm * stops.fp[i] + miss * left(cases, tp) - benefit * tp);
}

function lastStop(fits) {
  let at = 0;
  while (at < last && fits(at + 1)) at += 1;
  return at;
}

// The last stop that fits: a capacity is never exceeded, and a tie never split.
function typedCapacity() {
  const input = field.capacity;
  const [text, size] = [typed(input), parsed(typed(input))];
  if (!text) return null;
  if (/^[1-9]\d{0,2}([.,]\d{3})+$/.test(text)) {
    refuse(input, `That mark could set off thousands or decimals. Write ${text.replace(/\D/g, "")}.`);
  }
  if (/^1\.0*$/.test(text)) refuse(input, "That could mean one row or all of them. Write 1 or 100%.");
  const isShare = text.endsWith("%");
  if (!(isShare ? size > 0 && size <= 1 : Number.isInteger(size) && size >= 1)) {
    refuse(input, "A capacity is a whole number of rows, such as 150, or a share such as 10%.");
  }
  if (!isShare) return lastStop((i) => stops.flagged[i] <= size);
  const room = size * total * (1 + SLACK);
  if (room < 1 && !stops.weighted) refuse(input, "That share is less than one row.");
  return lastStop((i) => stops.tp[i] + stops.fp[i] <= room);
}

// Of cuts that cost the same to twelve digits, the one with the fewest flags.
function cheapest(costs, limit) {
  const atStake = costs.reduce((most, cost) => Math.max(most, Math.abs(cost)), 0) || 1;
  const merit = (i) => Math.round((costs[0] - costs[i]) / atStake / SLACK);
  let best = 0;
  for (let i = 1; i <= limit; i += 1) if (merit(i) > merit(best)) best = i;
  return best;
}

function byRules(costs) {
  const limit = typedCapacity();
  const cut = stops.complete ? "cut" : "stop";
  if (costs) {
    const within = limit === null ? "" : " within that capacity";
    return { at: cheapest(costs, limit ?? last), why: `No ${cut}${within} is cheaper at these prices.` };
  }
  if (limit === null) return bySlider();
  if (limit === last) return { at: limit, why: "Every row fits that capacity." };
  const next = stops.flagged[limit + 1] - stops.flagged[limit];
  const why = stops.complete && next > 1
    ? `The next ${plural(next, "row")} are tied and do not all fit; these figures leave them out.`
    : `The next ${cut} would exceed that capacity.`;
  return { at: limit, why };
}

const bySlider = () => ({ at: Number(field.stop.value) });

function byThreshold() {
  const [text, value] = [typed(field.threshold), parsed(typed(field.threshold))];
  if (Number.isNaN(value)) refuse(field.threshold, "A threshold is a number without commas: 0.5.");
  const beyond = (score) => stops.sign * parsed(String(score)) > stops.sign * value;
  const at = lastStop((i) => beyond(stops.score[i]) || parsed(String(stops.score[i])) === value);
  const reported = at === stops.start && stops.reported !== null && !beyond(stops.reported);
  const same = stops.complete || reported || at === last || !at || !beyond(stops.threshold[at]);
  const side = stops.sign < 0 ? "below" : "above";
  return same ? { at, text } : { at, why: `This is the nearest stop ${side} the threshold that you typed.` };
}

// The report's own cut, with the reason where the boxes lead to it too.
function byReport(costs) {
  const found = byRules(costs);
  return stops.own && found.at !== stops.start ? { at: stops.start } : found;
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

function show({ at, why = "", text }, costs) {
  // The report's threshold, such as 0.5, may lie below the lowest score that it flags.
  const threshold = text ?? ((at === stops.start && stops.reported) || stops.threshold[at]);
  const [tp, fp] = [stops.tp[at], stops.fp[at]];
  const [fn, tn] = [left(cases, tp), left(others, fp)];
  const texts = {
    sentence: `${sentence(at, threshold, tp, fp)} ${why}`.trim(),
    flagged: fixed(stops.flagged[at], 0),
    precision: percent(tp, tp + fp),
    recall: percent(tp, tp + fn),
    specificity: percent(tn, tn + fp),
    accuracy: percent(tp + tn, tp + tn + fp + fn),
    f1: tp + fp + fn ? inside((2 * tp) / (2 * tp + fp + fn), 1, 2) : "none",
    cost: costs ? number(costs[at]) : "",
  };
  for (const [name, figure] of Object.entries(texts)) slot(name).textContent = figure;
  slot("cost").parentNode.hidden = !costs;
  for (const [name, count] of Object.entries({ tn, fp, fn, tp })) {
    const share = count / (name === "tp" || name === "fn" ? cases : others);
    const shade = [0, 0.05, 0.2, 0.5, 0.8].filter((step) => share > step).length;
    slot(name).textContent = amount(count);
    slot(name).parentNode.className = `h${shade}${name.startsWith("t") ? " hit" : ""}`;
  }
  field.stop.value = at;
  field.stop.setAttribute("aria-valuetext", `${plural(stops.flagged[at], "row")} flagged`);
  return threshold;
}

// A value that was not read has no answer, so no figure stays behind.
function update(choose) {
  for (const input of field) input.removeAttribute("aria-invalid");
  for (const each of root.querySelectorAll("[data-show]")) each.textContent = "";
  let threshold = "";
  try {
    const costs = typedCosts();
    threshold = show(choose(costs), costs);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    slot("problem").textContent = error.message;
  }
  root.classList.toggle("unread", Boolean(slot("problem").textContent));
  if (choose !== byThreshold) field.threshold.value = threshold ?? "";
}

function restart() {
  form.reset();
  field.stop.value = stops.start;
  update(byReport);
}

form.addEventListener("input", ({ target }) => {
  const byHand = { stop: bySlider, threshold: byThreshold }[target.name];
  if (byHand) field.capacity.value = "";
  update(byHand ?? byRules);
});
form.addEventListener("submit", (event) => event.preventDefault());
field.back.addEventListener("click", restart);
for (const [name, text] of Object.entries(stops.typed)) field[name].defaultValue = text;
restart();
root.hidden = false;
