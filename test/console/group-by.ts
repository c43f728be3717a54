// Browsers have Map.groupBy, and Node does from version 21.
(Map as any).groupBy ??= (items: any[], keyOf: any) => {
  const groups = new Map();
  items.forEach((item, at) => {
    const key = keyOf(item, at);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  });
  return groups;
};
