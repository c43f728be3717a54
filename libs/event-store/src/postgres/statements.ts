import { PAGE_BYTES } from '../sizes.js';

export const STATEMENTS = {
  append: 'SELECT storylines_append($1, $2, $3, $4) AS appended',
  read: `
    SELECT asked.place::integer - 1 AS index, revision, body, encode(hash, 'hex') AS hash
    FROM unnest($1::text[], $2::bigint[], $3::integer[]) WITH ORDINALITY AS asked (stream, after, most, place),
    LATERAL (
      SELECT revision, body, hash FROM storylines_records
      WHERE stream = asked.stream AND revision > asked.after ORDER BY revision LIMIT asked.most
    ) AS found
    ORDER BY asked.place, revision`,
  // A body past the page's size stays on the server: measuring one does not fetch it.
  readAll: `
    SELECT position, stream, revision, encode(hash, 'hex') AS hash,
      CASE WHEN sum(octet_length(body)) OVER earlier >= ${PAGE_BYTES} THEN NULL ELSE body END AS body
    FROM (SELECT * FROM storylines_records WHERE position > $1 ORDER BY position LIMIT $2) AS page
    WINDOW earlier AS (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ORDER BY position`,
  lastPosition: 'SELECT max(position) AS position FROM storylines_records',
  truncate: 'SELECT storylines_truncate($1, $2)',
  loadCheckpoint: 'SELECT position FROM storylines_checkpoints WHERE follower = $1',
  saveCheckpoint: `
    INSERT INTO storylines_checkpoints VALUES ($1, $2)
    ON CONFLICT (follower) DO UPDATE SET position = excluded.position`,
};
