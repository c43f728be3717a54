import { Component, type ReactNode } from 'react';
import { Empty, Problem } from './Notice.js';

interface Props {
  title: string;
  /** A new value gets a new try. */
  resetOn: unknown;
  children: ReactNode;
}

/** Keeps a fault in one part of the page from taking the rest, such as an unsaved draft, with it. */
export class Boundary extends Component<Props, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ resetOn }: Props): void {
    if (this.state.error && resetOn !== this.props.resetOn) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Empty title={this.props.title}>
        <Problem error={this.state.error} />
        <p>Reload the page. If it happens again, please report it with the message above.</p>
      </Empty>
    );
  }
}
