import { useEffect, useState } from 'react';
import { useLocation } from 'wouter';
import { paths, useCountParameter } from '../paths.js';

/** Browsers limit how often a page may rewrite its URL, so the URL follows the slider after this pause. */
const URL_PAUSE_MS = 200;

/** The seq that the page has gone back to, or nothing while it follows the session. */
export function useScrubbing(id: string): [seq: number | undefined, scrub: (seq: number | undefined) => void] {
  const [, navigate] = useLocation();
  const inUrl = useCountParameter('seq');
  const [moving, setMoving] = useState<{ seq: number | undefined }>();
  useEffect(() => {
    if (!moving) return;
    const timer = setTimeout(() => {
      navigate(paths.session(id, moving.seq), { replace: true });
      setMoving((latest) => (latest === moving ? undefined : latest));
    }, URL_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [id, moving, navigate]);
  return [moving ? moving.seq : inUrl, (seq) => setMoving({ seq })];
}
