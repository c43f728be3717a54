import { Clock, Lock, TriangleAlert } from 'lucide-react';
import { createContext, use, useMemo, useState, type ReactNode } from 'react';
import type { ForkView, Option, StepView, View } from '#engine';
import { exitPrompt, reopenPrompt } from '../commands/prompts.js';
import type { Prompt } from '../commands/CommandDialog.js';
import { useCommand } from '../commands/useCommand.js';
import { Meter } from '../ui/Meter.js';
import { Problem } from '../ui/Notice.js';
import { Paged } from '../ui/Paged.js';
import { StateIcon } from '../ui/State.js';
import { RelativeTime } from '../ui/Time.js';

interface Props {
  view: View;
  /** When the view is from the past: its time. Nothing can be done then. */
  pastAt: string | undefined;
  onPrompt: (prompt: Prompt) => void;
}

type ByBranch<Item> = Map<string | null, Item[]>;

interface Positions extends Props {
  stays: ByBranch<StepView | ForkView>;
  options: ByBranch<Option>;
  deadlines: ByBranch<NonNullable<View['deadlines']>[number]>;
}

const PositionsContext = createContext({} as Positions);
const MOST_BRANCHES_WITHOUT_SEARCH = 12;

function ExitButton({ option }: { option: Option }): ReactNode {
  const { view, pastAt, onPrompt } = use(PositionsContext);
  const { label, holds, roles, when, ai_criteria } = option;
  return (
    <button
      disabled={!!pastAt}
      title={when ?? ai_criteria}
      onClick={() => onPrompt(exitPrompt(view.session_id, option))}
    >
      {roles && <Lock aria-hidden />}
      <span className="clip">{label}</span>
      {roles && <small className="clip">{roles.join(' or ')}</small>}
      {holds === false && <small>guard not met</small>}
    </button>
  );
}

function Deadlines({ branch }: { branch: string | null }): ReactNode {
  const { deadlines, pastAt } = use(PositionsContext);
  const due = deadlines.get(branch);
  return (
    due && (
      <ul className="facts" aria-label="Deadlines">
        {due.map(({ exit, to, due_at }) => (
          <li key={exit} className="row" title={to === null ? 'A reminder' : `Goes to ${to}`}>
            <Clock aria-hidden />
            <span>
              <b>{exit}</b> <RelativeTime at={due_at} from={pastAt} />
            </span>
          </li>
        ))}
      </ul>
    )
  );
}

function BranchRow({ branch, label, status, visit }: ForkView['branches'][number] & { visit?: number }): ReactNode {
  const { view, options, pastAt, onPrompt } = use(PositionsContext);
  const { session_id } = view;
  const entering = useCommand();
  const enter = options.get(branch)?.find(({ command }) => command.type === 'EnterBranch')?.command;
  return (
    <li className="branch" data-branch={branch} data-state={status}>
      <div className="row">
        <StateIcon state={status} />
        <b className="clip" title={branch}>
          {label}
        </b>
        <small aria-hidden>{status}</small>
        {!pastAt && (enter || status === 'completed') && (
          <button
            className={enter ? 'end' : 'end quiet'}
            aria-label={`${enter ? 'Enter' : 'Reopen'} ${label}`}
            onClick={() =>
              enter
                ? entering.mutate(() => ({ ...enter, session_id }))
                : onPrompt(reopenPrompt(session_id, branch, visit))
            }
          >
            {enter ? 'Enter' : 'Reopen'}
          </button>
        )}
      </div>
      {enter && <Problem error={entering.error} />}
      {status === 'active' && <Position branch={branch} />}
    </li>
  );
}

function Branches({ fork }: { fork: ForkView }): ReactNode {
  const [search, setSearch] = useState('');
  const wanted = search.toLowerCase();
  const found = fork.branches.filter(({ branch, label, status }) =>
    `${branch} ${label} ${status}`.toLowerCase().includes(wanted),
  );
  return (
    <>
      {(search || fork.branches.length > MOST_BRANCHES_WITHOUT_SEARCH) && (
        <input
          type="search"
          aria-label="Find a branch"
          placeholder="Find a branch by name or state"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      {search && found.length === 0 && <p className="muted">No branch matches.</p>}
      <Paged
        className="branches"
        items={found}
        render={(branch) => <BranchRow key={branch.branch} {...branch} visit={fork.visit} />}
      />
    </>
  );
}

function Position({ branch }: { branch: string | null }): ReactNode {
  const { stays, options } = use(PositionsContext);
  const stay = stays.get(branch)?.[0];
  if (!stay) return null;
  const exits = options.get(branch) ?? [];
  return (
    <div className="position">
      <div className="row">
        <h3>{stay.title || stay.node}</h3>
        {'branches' in stay && <Meter {...stay} />}
      </div>
      {stay.task && <p className="prose muted">{stay.task}</p>}
      {'held_by' in stay && stay.held_by && (
        <div className="notice" data-state="warning">
          <TriangleAlert aria-hidden />
          <p>
            The rule <b>{stay.held_by.exit}</b> cannot be evaluated yet: {stay.held_by.error}
          </p>
        </div>
      )}
      <Deadlines branch={branch} />
      {'branches' in stay && <Branches fork={stay} />}
      {exits.length > 0 && (
        <div className="actions options">
          {exits.map((option, index) => (
            <ExitButton key={index} option={option} />
          ))}
        </div>
      )}
    </div>
  );
}

/** A view as the tree that it is: each branch holds its task, its deadlines and its options. */
export function PositionTree(props: Props): ReactNode {
  const { view } = props;
  const byBranch = useMemo(
    () => ({
      stays: Map.groupBy([...view.steps, ...view.forks], ({ branch }) => branch),
      options: Map.groupBy(view.options, ({ command }) => command.branch ?? null),
      deadlines: Map.groupBy(view.deadlines ?? [], ({ branch }) => branch),
    }),
    [view],
  );
  return (
    <PositionsContext value={{ ...props, ...byBranch }}>
      <Position branch={null} />
    </PositionsContext>
  );
}
