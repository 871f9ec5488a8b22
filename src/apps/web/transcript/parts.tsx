import {
  Bot,
  Brain,
  Circle,
  CircleCheck,
  CircleDot,
  CircleStop,
  FilePen,
  FileText,
  FoldVertical,
  Image as ImageIcon,
  Info,
  Paperclip,
  SquareSlash,
  Wrench,
} from 'lucide-react';
import { type ReactNode, use, useState } from 'react';
import { plain } from '../../../core/base/plain-text.ts';
import { callDetails } from '../../../core/session/find.ts';
import { callSummary } from '../../../core/session/labels.ts';
import type { ImagePart, Part, PlanStep, ToolPart } from '../../../core/session/model.ts';
import { Badge, Banner } from '../components/notices.tsx';
import { Clipped, Sought } from './clipped.tsx';
import { Code } from './code.tsx';
import { Coloured } from './coloured.tsx';
import { Diff, DiffSize } from './diff.tsx';
import { FoldLine, type LineProps, useFold } from './fold.tsx';
import { Markdown } from './markdown.tsx';

const SUMMARY_LENGTH = 200;
/** A diff of at most this many characters is worth its room unasked. */
const OPEN_DIFF_LENGTH = 1500;
const STEP_ICONS = { pending: Circle, in_progress: CircleDot, completed: CircleCheck };
const NOTICE_ICONS = { command: SquareSlash, interrupt: CircleStop, info: Info };

interface FoldProps extends LineProps {
  readonly startsOpen?: boolean;
  /** Called only while it is open. */
  readonly children: () => ReactNode;
}

function Fold({ startsOpen, children, ...line }: FoldProps) {
  const [isOpen, toggle] = useFold(use(Sought), startsOpen);
  return (
    <div className="fold">
      <FoldLine {...line} isOpen={isOpen} onToggle={toggle} />
      {isOpen && <div className="fold-body">{children()}</div>}
    </div>
  );
}

const Plain = ({ text }: { readonly text: string }) => (
  <Clipped text={text}>
    {(shown) => (
      <p className="plain" data-text>
        <Coloured text={shown} />
      </p>
    )}
  </Clipped>
);

function Picture({ image: { data, mediaType = 'image/png', path } }: { readonly image: ImagePart }) {
  const [isLarge, setIsLarge] = useState(false);
  if (!data || !/^image\/[\w.+-]+$/.test(mediaType))
    return (
      <p className="aside">
        <ImageIcon aria-hidden /> <span className="truncate">{path ?? 'An image that was not recorded'}</span>
      </p>
    );
  return (
    <button
      type="button"
      className="picture"
      aria-pressed={isLarge}
      title="Change the size"
      onClick={() => setIsLarge(!isLarge)}
    >
      <img src={`data:${mediaType};base64,${data}`} alt={path ?? 'Attached image'} />
    </button>
  );
}

function shortened(summary: string, cwd?: string | null): string {
  const start = plain(summary.slice(0, SUMMARY_LENGTH));
  return cwd ? start.replaceAll(`${cwd}/`, '') : start;
}

interface PartProps<Kind extends Part> {
  readonly part: Kind;
  /** Paths in it are shown without it. */
  readonly cwd?: string | null;
  /** Takes the subagent's id. */
  readonly onOpenSubagent?: (id: string) => void;
}

function Tool({ part, cwd, onOpenSubagent }: PartProps<ToolPart>) {
  const { name, diff, isError, images, subagent, files } = part;
  const sought = use(Sought);
  const icon = subagent
    ? Bot
    : diff || files?.[0]?.action === 'edit'
      ? FilePen
      : files?.length
        ? FileText
        : Wrench;
  const summary = (
    <>
      <code className="truncate">{shortened(callSummary(part), cwd)}</code>
      {diff && <DiffSize diff={diff} />}
      {isError && <Badge tone="danger">failed</Badge>}
    </>
  );
  return (
    <>
      <Fold
        icon={icon}
        name={<span data-text>{name}</span>}
        summary={summary}
        startsOpen={Boolean(diff && diff.length <= OPEN_DIFF_LENGTH)}
      >
        {() => (
          <>
            {diff && <Diff diff={diff} />}
            {callDetails(part, sought?.pattern).map((text, at) => (
              <Code key={at} code={text} />
            ))}
            {images?.map((image, at) => (
              <Picture key={at} image={image} />
            ))}
          </>
        )}
      </Fold>
      {subagent && onOpenSubagent && (
        <button type="button" className="link subagent-link" onClick={() => onOpenSubagent(subagent)}>
          Open the subagent’s session
        </button>
      )}
    </>
  );
}

function Plan({ steps }: { readonly steps: readonly PlanStep[] }) {
  return (
    <ol className="plan" aria-label="Plan">
      {steps.map(({ text, status }, at) => {
        const Icon = STEP_ICONS[status];
        return (
          <li key={at} data-status={status} data-text>
            <Icon role="img" aria-label={status.replace('_', ' ')} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}

export function PartView({
  part,
  isTyped,
  cwd,
  onOpenSubagent,
}: PartProps<Part> & { readonly isTyped: boolean }) {
  switch (part.type) {
    case 'text':
      return isTyped ? <Plain text={part.text} /> : <Markdown text={part.text} />;
    case 'reasoning':
      return (
        <Fold icon={Brain} name="Reasoning">
          {() => <Markdown text={part.text} />}
        </Fold>
      );
    case 'tool':
      return <Tool part={part} cwd={cwd} onOpenSubagent={onOpenSubagent} />;
    case 'plan':
      return part.steps.length > 0 ? <Plan steps={part.steps} /> : <Markdown text={part.text} />;
    case 'image':
      return <Picture image={part} />;
    case 'context':
      return (
        <Fold icon={Paperclip} name={part.label}>
          {() => <Code code={part.text} />}
        </Fold>
      );
    case 'notice': {
      if (part.kind === 'error')
        return (
          <Banner tone="danger">
            <Plain text={part.text} />
          </Banner>
        );
      if (part.kind === 'compaction')
        return (
          <Fold icon={FoldVertical} name="Earlier turns were summarised">
            {() => <Markdown text={part.text} />}
          </Fold>
        );
      const Icon = NOTICE_ICONS[part.kind];
      return (
        <div className="aside">
          <Icon aria-hidden />
          <Plain text={part.text} />
        </div>
      );
    }
  }
}
