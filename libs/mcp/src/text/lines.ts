const MOST_ITEMS = 30;
const LONGEST_JSON = 2_000;

/** A heading and its first items, or nothing if there are none. */
export function section<Item>(heading: string, items: readonly Item[], line: (item: Item) => string): string[] {
  if (items.length === 0) return [];
  const lines = [heading, ...items.slice(0, MOST_ITEMS).map((item) => `- ${line(item)}`)];
  if (items.length > MOST_ITEMS) lines.push(`- and ${items.length - MOST_ITEMS} more, in the structured result`);
  return lines;
}

/** As JSON, what people have supplied stays on its line, and cannot pass for a task or an option. */
export function shortJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (json.length <= LONGEST_JSON) return json;
  return `${json.slice(0, LONGEST_JSON).replace(/\p{Cs}$/u, '')}… (whole in the structured result)`;
}
