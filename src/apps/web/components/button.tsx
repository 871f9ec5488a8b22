import './controls.css';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

export type Tone = 'normal' | 'primary' | 'quiet' | 'danger';

interface ButtonProps extends ComponentProps<'button'> {
  readonly tone?: Tone;
  readonly icon?: LucideIcon;
}

export function Button({ tone = 'normal', icon: Icon, className = '', children, ...props }: ButtonProps) {
  return (
    <button type="button" className={`button ${className}`} data-tone={tone} {...props}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ButtonProps {
  readonly icon: LucideIcon;
  readonly label: string;
  /** A hotkey, for the tooltip. */
  readonly hint?: string;
}

export function IconButton({ label, hint, className = '', ...props }: IconButtonProps) {
  const title = hint ? `${label} (${hint})` : label;
  return (
    <Button tone="quiet" className={`icon-button ${className}`} aria-label={label} title={title} {...props} />
  );
}
