import './markdown.css';
import { memo, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { plain } from '../../../core/base/plain-text.ts';
import { Clipped } from './clipped.tsx';
import { Code } from './code.tsx';

/** Any other address, such as a path in a repository, would lead into this app. */
function Link({ href, children }: { readonly href?: string; readonly children?: ReactNode }) {
  if (!href || !/^(?:https?|mailto):/i.test(href)) return <span title={href}>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

/** A reply's headings are no part of the window's outline. */
const Heading: Components['h1'] = ({ node, children }) => <p data-heading={node?.tagName}>{children}</p>;

// Raw HTML is shown as text, which is react-markdown's default.
const COMPONENTS: Components = {
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((name) => [name, Heading])),
  a: Link,
  // Loading it would tell its host that the session was read, and whatever the address holds.
  img: ({ src, alt }) => (
    <Link href={typeof src === 'string' ? src : undefined}>[Image{alt && `: ${alt}`}]</Link>
  ),
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />
  ),
  th: ({ children, style }) => (children ? <th style={style}>{children}</th> : <td />),
  table: ({ children }) => (
    <div className="table-scroll" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  pre({ node }) {
    const [inner] = node?.children ?? [];
    if (inner?.type !== 'element') return null;
    const code = inner.children.map((child) => (child.type === 'text' ? child.value : '')).join('');
    const language = /language-([\w+#-]+)/.exec(String(inner.properties.className))?.[1];
    return <Code code={code.replace(/\n$/, '')} language={language} />;
  },
};

const PLUGINS = [remarkGfm];

export const Markdown = memo(({ text }: { readonly text: string }) => (
  <div className="markdown" data-text>
    <Clipped text={plain(text)}>
      {(shown) => (
        <ReactMarkdown components={COMPONENTS} remarkPlugins={PLUGINS}>
          {shown}
        </ReactMarkdown>
      )}
    </Clipped>
  </div>
));
