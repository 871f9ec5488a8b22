import './controls.css';
import { toast } from './toast.tsx';

export interface Segment<Value> {
  readonly value: Value;
  readonly label: string;
  /** Why it cannot be chosen. It can still be focused, so that the reason can be heard. */
  readonly disabledBecause?: string;
}

interface SegmentsProps<Value> {
  readonly label: string;
  readonly value: Value;
  readonly segments: readonly Segment<Value>[];
  readonly onChange: (value: Value) => void;
}

/** One of a few choices, all in view. */
export function Segments<Value extends string>({ label, value, segments, onChange }: SegmentsProps<Value>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {segments.map((segment) => (
        <button
          key={segment.value}
          type="button"
          className="truncate"
          aria-pressed={segment.value === value}
          aria-disabled={segment.disabledBecause !== undefined}
          title={segment.disabledBecause}
          onClick={() => (segment.disabledBecause ? toast(segment.disabledBecause) : onChange(segment.value))}
        >
          {segment.label}
        </button>
      ))}
    </div>
  );
}
