import { useState, type ReactNode } from 'react';
import { count } from './format.js';

const PAGE = 25;

/** A list that stays quick however long it is, by showing more only when asked. */
export function Paged<Item>(props: {
  items: Item[];
  render: (item: Item, index: number) => ReactNode;
  className?: string;
}): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const hidden = props.items.length - shown;
  return (
    <ul className={props.className}>
      {props.items.slice(0, shown).map(props.render)}
      {hidden > 0 && (
        <li className="more">
          <button className="quiet" onClick={() => setShown(shown * 2)}>
            Show more ({count(hidden)} left)
          </button>
        </li>
      )}
    </ul>
  );
}
