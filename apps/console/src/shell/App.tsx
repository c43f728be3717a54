import { useQuery } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { OverviewPage } from '../overview/OverviewPage.js';
import { paths } from '../paths.js';
import { needsKey, statusQuery } from '../service.js';
import { SessionPage } from '../session/SessionPage.js';
import { SessionsPage } from '../sessions/SessionsPage.js';
import { EditPage, NewPage } from '../storylines/EditorPage.js';
import { StorylinePage } from '../storylines/StorylinePage.js';
import { StorylinesPage } from '../storylines/StorylinesPage.js';
import { Boundary } from '../ui/Boundary.js';
import { Empty } from '../ui/Notice.js';
import { KeyPrompt } from './KeyPrompt.js';
import { TopBar } from './TopBar.js';

function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={OverviewPage} />
      <Route path="/new" component={NewPage} />
      <Route path="/storylines" component={StorylinesPage} />
      <Route path="/storylines/:key">{({ key }) => <StorylinePage key={key} storyline={key} />}</Route>
      <Route path="/storylines/:key/edit">{({ key }) => <EditPage key={key} storyline={key} />}</Route>
      <Route path="/sessions" component={SessionsPage} />
      <Route path="/sessions/:id">{({ id }) => <SessionPage key={id} id={id} />}</Route>
      <Route>
        <Empty title="There is no such page">
          <Link href={paths.overview()}>Go to the overview</Link>
        </Empty>
      </Route>
    </Switch>
  );
}

export function App(): ReactNode {
  const [path] = useLocation();
  const { error } = useQuery(statusQuery);
  useEffect(() => void scrollTo(0, 0), [path]);
  if (needsKey(error)) return <KeyPrompt />;
  return (
    <>
      <a className="skip" href="#main">
        Skip to the content
      </a>
      <TopBar />
      <main id="main" tabIndex={-1}>
        <Boundary title="This page failed" resetOn={path}>
          <Pages />
        </Boundary>
      </main>
    </>
  );
}
