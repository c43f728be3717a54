/** A page of the log ends with the record that takes it past this size, which bounds a follower's memory. */
export const PAGE_BYTES = 4 * 1024 * 1024;

/** The largest `limit` that every store can express. Callers may pass Infinity. */
export const MAX_LIMIT = 2 ** 31 - 1;
