import { Component, type ReactNode } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import { Banner } from './notices.tsx';

/** Keeps one part that cannot be shown from blanking the window. */
export class Boundary extends Component<{ readonly children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: messageOf(error) };
  }

  override render() {
    const { failure } = this.state;
    return failure === undefined ? (
      this.props.children
    ) : (
      <Banner tone="danger">This cannot be shown: {failure}</Banner>
    );
  }
}
