/** For query strings and command lines. Text that is no whole number is passed on, for the schema to refuse by name. */
export function numberFrom(value: unknown): unknown {
  return typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
}
