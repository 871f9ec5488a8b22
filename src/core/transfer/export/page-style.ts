export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #fcfbf9; --card: #f2f0eb; --line: #dfdbd3; --ink: #23211d; --quiet: #655f55;
  --accent: #0b6a6f; --added: #14692e; --removed: #b0261e;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "Liberation Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #16171a; --card: #212328; --line: #35383f; --ink: #e7e5e0; --quiet: #a3a5ab;
    --accent: #6cd0cf; --added: #7fd695; --removed: #ff9a90;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 52rem; margin: 0 auto; padding: 3rem 1.25rem; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); font: 1rem/1.6 system-ui, -apple-system, "Segoe UI", sans-serif;
}
h1 { margin: 0 0 1rem; font-size: 1.75rem; line-height: 1.25; letter-spacing: -0.015em; }
header { padding-bottom: 1.5rem; border-bottom: 1px solid var(--line); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.1rem 1.25rem; margin: 0; font-size: 0.875rem; }
dt, time, footer, summary, .note { color: var(--quiet); }
dd { margin: 0; }
h2.speaker { display: flex; gap: 0.75rem; margin: 2rem 0 0.5rem; font-size: 0.875rem; }
h2.speaker.user { color: var(--accent); }
time { font-weight: 400; }
.prose > :first-child { margin-top: 0; }
.prose > :last-child { margin-bottom: 0; }
.prose :is(h1, h2, h3, h4) { margin: 1.25rem 0 0.5rem; font-size: 1.1rem; }
main > header { margin-top: 4rem; }
.prose, .typed { margin: 0.75rem 0; }
.typed {
  padding: 0.75rem 1rem; border-left: 3px solid var(--accent); border-radius: 0 8px 8px 0;
  background: var(--card); white-space: pre-wrap;
}
a { color: var(--accent); }
code, pre { font-family: var(--mono); font-size: 0.85em; }
:not(pre, summary) > code { padding: 0.1em 0.35em; border-radius: 4px; background: var(--card); }
pre { margin: 0.75rem 0; padding: 0.75rem 1rem; border-radius: 8px; background: var(--card); white-space: pre-wrap; }
pre code { font-size: inherit; }
blockquote { margin: 0.75rem 0; padding-left: 1rem; border-left: 3px solid var(--line); color: var(--quiet); }
table { margin: 0.75rem 0; border-collapse: collapse; }
th, td { padding: 0.3rem 0.75rem; border: 1px solid var(--line); text-align: left; }
hr { border: 0; border-top: 1px solid var(--line); }
details { margin: 0.375rem 0; border: 1px solid var(--line); border-radius: 8px; }
details > :not(summary) { margin: 0 0.75rem 0.75rem; }
summary { padding: 0.35rem 0.75rem; overflow: hidden; cursor: pointer; font-size: 0.875rem; text-overflow: ellipsis; white-space: nowrap; }
summary b { color: var(--ink); }
summary code { margin-left: 0.25rem; font-size: 0.8rem; }
summary b.failed, .removed { color: var(--removed); }
.added { color: var(--added); }
.note { margin: 0.5rem 0; font-size: 0.875rem; font-style: italic; }
.plan { padding: 0; list-style: none; }
img { display: block; max-width: 100%; margin: 0.75rem 0; border-radius: 8px; }
footer { margin-top: 3rem; padding-top: 1rem; border-top: 1px solid var(--line); font-size: 0.8rem; }
@media print { body { max-width: none; padding: 0; } }
`;
