import { Fault } from './values.js';

const SIGNIFICANT_DIGITS = 15;
const TOO_LARGE = new Fault('the number is too large');
const BY_ZERO = new Fault('it divides by zero');

export function finite(value: number): number | Fault {
  return Number.isFinite(value) ? value : TOO_LARGE;
}

/** Drops the binary noise below the fifteenth digit of `scale`, so that amounts add up: 0.1 + 0.2 is 0.3. */
function decimal(value: number, scale: number): number | Fault {
  if (Number.isInteger(value) || !Number.isFinite(value)) return finite(value);
  const decimals = SIGNIFICANT_DIGITS - 1 - Math.floor(Math.log10(Math.abs(scale)));
  return decimals < 0 || decimals > 100 ? value : Number(value.toFixed(decimals));
}

export function add(a: number, b: number): number | Fault {
  return decimal(a + b, Math.max(Math.abs(a), Math.abs(b)));
}

export function multiply(a: number, b: number): number | Fault {
  return decimal(a * b, a * b);
}

export function divide(a: number, b: number): number | Fault {
  return b === 0 ? BY_ZERO : finite(a / b);
}

export function remainder(a: number, b: number): number | Fault {
  return b === 0 ? BY_ZERO : decimal(a % b, a);
}
