/** An address is `key`, or `key[item]`, for each fork on the way down, joined by "/". Item keys hold no brackets. */
export function branchAddress(owner: string | null, key: string, itemKey?: string): string {
  const last = itemKey === undefined ? key : `${key}[${itemKey}]`;
  return owner === null ? last : `${owner}/${last}`;
}

interface AddressParts {
  /** The position that stands on the branch's parallel node. */
  owner: string | null;
  key: string;
  itemKey: string | undefined;
}

export function splitAddress(address: string): AddressParts {
  const bracket = address.endsWith(']') ? address.lastIndexOf('[') : -1;
  const keyEnd = bracket < 0 ? address.length : bracket;
  const slash = address.lastIndexOf('/', keyEnd);
  return {
    owner: slash < 0 ? null : address.slice(0, slash),
    key: address.slice(slash + 1, keyEnd),
    itemKey: bracket < 0 ? undefined : address.slice(bracket + 1, -1),
  };
}

/** Whether `address` is `outer` or a branch inside it. Null, the top level, holds them all. */
export function isWithin(address: string | null, outer: string | null): boolean {
  return outer === null || address === outer || address?.startsWith(`${outer}/`) === true;
}

/** `passport[anna]/photo` gives `passport/photo`: the branch as the author drew it. */
export function withoutItemKeys(address: string): string {
  return address.includes('[') ? address.replace(/\[[^\]]*\]/g, '') : address;
}
