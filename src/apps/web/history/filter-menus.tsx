// Menus that write filters into the query, and show those that are typed there.
import { ChevronDown } from 'lucide-react';
import { memo, type RefObject, useState } from 'react';
import { filtersIn, filterText } from '../../../core/search/query/parse.ts';
import type { Output } from '../../client/client.ts';
import { Button } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { agentLabel, useWorkbench } from '../shell/workbench.ts';

/** A filter without quotes, and its name in the menu. */
type Choice = readonly [filter: string, label: string];

const KINDS = {
  Agent: { names: ['agent'], any: 'Any agent' },
  Project: { names: ['project'], any: 'Any project' },
  Period: { names: ['after', 'before'], any: 'Any time' },
};

const PERIODS: readonly Choice[] = [
  ['after:today', 'Today'],
  ['after:yesterday', 'Since yesterday'],
  ['after:7d', 'Past week'],
  ['after:1m', 'Past month'],
  ['after:3m', 'Past 3 months'],
  ['after:1y', 'Past year'],
  ['before:1m', 'Over a month ago'],
];

interface CommonProps {
  /** The search field, where typing goes on. */
  readonly field: RefObject<HTMLElement | null>;
  /** Takes the names of the filters to drop, and the one to add. Keep it the same between renders. */
  readonly onChoose: (names: readonly string[], filter?: string) => void;
}

function typed(filter: string): string {
  const project = /^project:(.*[\s“].*)/s.exec(filter)?.[1];
  return project ? filterText('project', project) : filter;
}

/** It is rendered again only when its own filter changes, and not for each key. */
const FilterMenu = memo(function FilterMenu({
  kind,
  current,
  field,
  onChoose,
}: CommonProps & { readonly kind: keyof typeof KINDS; readonly current: string }) {
  const workbench = useWorkbench();
  const [choices, setChoices] = useState<Output<'history.filterChoices'>>();
  const { names, any } = KINDS[kind];
  const own: readonly Choice[] = {
    Agent: (choices?.agents ?? []).map((name): Choice => [`agent:${name}`, agentLabel(workbench, name)]),
    Project: (choices?.projects ?? []).map(({ name, value }): Choice => [`project:${value}`, name]),
    Period: PERIODS,
  }[kind];
  const shown = own.find(([filter]) => filter === current)?.[1] ?? current.replace(/(?:agent|project):/g, '');
  const entry = ([filter, label]: Choice) => ({
    label,
    hint: filter === current ? '✓' : undefined,
    run: () => onChoose(names, typed(filter)),
  });
  return (
    <Menu
      align="start"
      finalFocus={field}
      onOpen={() =>
        kind !== 'Period' && attempt(async () => setChoices(await api.call('history.filterChoices')))
      }
      entries={[entry(['', any]), 'separator', ...own.map(entry)]}
      trigger={
        <Button className="filter-menu" aria-label={`${kind}: ${shown || any}`} data-is-set={shown !== ''}>
          <span className="truncate">{shown || kind}</span>
          <ChevronDown aria-hidden />
        </Button>
      }
    />
  );
});

export function FilterMenus({ query, ...common }: CommonProps & { readonly query: string }) {
  return (
    <div className="row filter-menus">
      {(['Agent', 'Project', 'Period'] as const).map((kind) => (
        <FilterMenu
          key={kind}
          kind={kind}
          current={filtersIn(query, KINDS[kind].names).join(' ')}
          {...common}
        />
      ))}
    </div>
  );
}
