/** The nearest-rank quantile. */
export function quantile(values, fraction) {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil(fraction * values.length) - 1)];
}

export function median(values) {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Ms on the monotonic clock, which all processes and their CPU profiles share. */
export const monotonicMs = () => Number(process.hrtime.bigint()) / 1e6;
