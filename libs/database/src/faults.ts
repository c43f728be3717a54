/** A passing fault: not an answer, so the work is to be tried again. After an append, its outcome is unknown. */
export class StoreUnavailable extends Error {
  override readonly name = 'StoreUnavailable';
}

/** The store holds something that this release cannot read. Trying again will not help. */
export class UnreadableStore extends Error {
  override readonly name = 'UnreadableStore';
}

export function newerFormat(what: string, found: number, known: number): UnreadableStore {
  return new UnreadableStore(
    `${what} has format version ${found}, and this release of Storylines reads up to ${known}. Upgrade Storylines.`,
  );
}
