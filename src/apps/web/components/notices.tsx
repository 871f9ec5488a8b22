import './controls.css';
import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const ICONS = { info: Info, warning: TriangleAlert, danger: CircleAlert };

interface BannerProps {
  readonly tone?: keyof typeof ICONS;
  readonly children: ReactNode;
  readonly actions?: ReactNode;
}

export function Banner({ tone = 'info', children, actions }: BannerProps) {
  const Icon = ICONS[tone];
  return (
    <div className="banner" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon aria-hidden />
      <div className="grow">{children}</div>
      {actions}
    </div>
  );
}

interface BadgeProps {
  readonly tone?: 'normal' | 'accent' | 'success' | 'warning' | 'danger';
  readonly children: ReactNode;
}

export function Badge({ tone = 'normal', children }: BadgeProps) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

interface EmptyProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly children?: ReactNode;
}

/** Fills a place that has nothing to show, and says what to do about it. */
export function Empty({ icon: Icon, title, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export const Spinner = () => <span className="spinner" aria-hidden />;
