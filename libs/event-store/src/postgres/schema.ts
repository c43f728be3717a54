import type { Schema } from '#database';

/**
 * A sequence alone is not commit order. Appends therefore hold one lock from before they draw a position until they
 * have committed, and a follower that reads "position > last" skips nothing.
 */
export const SCHEMA: Schema = {
  version: 1,
  sql: `
    CREATE TABLE storylines_records (
      position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
      revision integer NOT NULL,
      stream text COLLATE "C" NOT NULL,
      hash bytea NOT NULL,
      body text NOT NULL,
      UNIQUE (stream, revision)
    );
    CREATE TABLE storylines_checkpoints (follower text PRIMARY KEY, position text NOT NULL);

    CREATE FUNCTION storylines_begin_write() RETURNS void LANGUAGE plpgsql AS $$
    BEGIN
      IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
      END IF;
      PERFORM pg_advisory_xact_lock('storylines_records'::regclass::oid::bigint);
    END $$;

    -- Its plans are cached, and one made while the table was small would go on scanning all of it.
    CREATE FUNCTION storylines_append(streams text[], revisions bigint[], hashes text[], bodies text[])
    RETURNS boolean[] LANGUAGE plpgsql SET enable_seqscan = off AS $$
    DECLARE
      proposed record;
      appended boolean[] := '{}';
    BEGIN
      PERFORM storylines_begin_write();
      FOR proposed IN SELECT * FROM unnest(streams, revisions, hashes, bodies) AS t (stream, revision, hash, body) LOOP
        INSERT INTO storylines_records (stream, revision, hash, body)
        SELECT proposed.stream, proposed.revision, decode(proposed.hash, 'hex'), proposed.body
        WHERE proposed.revision - 1 = coalesce(
          (SELECT revision FROM storylines_records WHERE stream = proposed.stream ORDER BY revision DESC LIMIT 1), 0);
        appended := appended || FOUND;
      END LOOP;
      RETURN appended;
    END $$;

    CREATE FUNCTION storylines_truncate(truncated text, first_kept bigint) RETURNS void LANGUAGE sql AS $$
      SELECT storylines_begin_write();
      DELETE FROM storylines_records WHERE stream = truncated
      AND revision < least(first_kept, (SELECT max(revision) FROM storylines_records WHERE stream = truncated));
    $$`,
};
