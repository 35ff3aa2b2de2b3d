// Numbers as wording/numbers.py writes them, and as engine/settings.py reads them.

// Python rounds an exact half to even.
function rounded(value, decimals) {
  const exact = value.toFixed(decimals + 40);
  const down = /[02468]\.?50{39}$/.test(exact);
  return down ? exact.slice(0, -40).replace(/\.$/, "") : value.toFixed(decimals);
}
const grouped = (text) => text.replace(/\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, ","));
const fixed = (value, decimals) => grouped(rounded(value, decimals));

const SUFFIXES = { 6: "M", 9: "B", 12: "T", "-6": "µ", "-9": "n", "-12": "p", "-15": "f" };
const inFull = (size) => size >= -5 && size < 6;
function number(value) {
  if (!value) return "0";
  const first = Math.floor(Math.log10(Math.abs(value)));
  const near = inFull(first)
    ? rounded(value, Math.max(2 - first, 0))
    : `${rounded(value / Number(`1e${first - 2}`), 0)}e${first - 2}`;
  const [digits, size] = Number(near).toExponential().split("e").map(Number);
  if (inFull(size)) return grouped(String(Number(near)));
  const power = 3 * Math.floor(size / 3);
  return power in SUFFIXES ? Number(`${digits}e${size - power}`) + SUFFIXES[power] : `${digits}e${size}`;
}

function inside(share, scale, decimals) {
  const atEnd = () => [0, scale].includes(Number(rounded(scale * share, decimals)));
  while (decimals < 10 && share !== 0 && share !== 1 && atEnd()) decimals += 1;
  return fixed(scale * share, decimals);
}
const percent = (part, whole) => (whole ? `${inside(part / whole, 100, 0)}%` : "none");
const plural = (count, noun) => `${fixed(count, 0)} ${noun}${count === 1 ? "" : "s"}`;

// NaN for what the command would not take as a number, such as "0,5" or "1,000".
function parsed(text) {
  const isShare = text.endsWith("%");
  const bare = (isShare ? text.slice(0, -1) : text).trim().replace(/(\d)_(?=\d)/g, "$1");
  if (/^[+-]?inf(inity)?$/i.test(bare)) return bare.startsWith("-") ? -Infinity : Infinity;
  const found = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:e([+-]?\d+))?$/i.exec(bare);
  return found ? Number(`${found[1]}e${Number(found[2] ?? 0) - 2 * isShare}`) : NaN;
}
