/** `into` fills as the items come, for a test that looks before the end. */
export async function collect<T>(items: AsyncIterable<T>, into: T[] = []) {
  for await (const item of items) into.push(item);
  return into;
}
