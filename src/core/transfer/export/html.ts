import MarkdownIt from 'markdown-it';
import { plain } from '../../base/plain-text.ts';
import { asTitle, type ImagePart, type Part, type Role, type ToolPart } from '../../session/model.ts';
import { PAGE_STYLE } from './page-style.ts';
import { callLabel, callSections, imageLabel, type Chapter, timeLabel, withSpeakers } from './wording.ts';

// Without these two, HTML in a reply is text and an image is a link.
const markdown = new MarkdownIt({ html: false }).disable('image');
markdown.validateLink = (url) => /^(?:https?|mailto):/i.test(url);

const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
const STEP_MARKS = { pending: '○', in_progress: '◐', completed: '●' };

const escaped = (text: string) => markdown.utils.escapeHtml(plain(text));
const prose = (text: string) => `<div class="prose">${markdown.render(plain(text))}</div>`;
const note = (text: string) => `<p class="note">${escaped(text)}</p>`;
const verbatim = (text: string) => `<pre>\n${escaped(text.trimEnd())}</pre>`;
const folded = (summary: string, body: string) => `<details><summary>${summary}</summary>${body}</details>`;

function image(part: ImagePart): string {
  const { mediaType = '', data } = part;
  return data && /^image\/(?:png|jpeg|gif|webp)$/.test(mediaType)
    ? `<img alt="${escaped(imageLabel(part))}" src="data:${mediaType};base64,${escaped(data)}">`
    : note(imageLabel(part));
}

const colouredDiff = (diff: string) =>
  verbatim(diff).replace(
    /^[+-][^\n<]*/gm,
    (line) => `<span class="${line[0] === '+' ? 'added' : 'removed'}">${line}</span>`,
  );

function call(part: ToolPart): string {
  const sections = callSections(part).map(([kind, text]) =>
    kind === 'diff' ? colouredDiff(text) : verbatim(text),
  );
  return folded(
    `<b${part.isError ? ' class="failed"' : ''}>${escaped(part.name)}</b> <code>${escaped(callLabel(part))}</code>`,
    [...sections, ...(part.images ?? []).map(image)].join(''),
  );
}

function renderPart(part: Part, role: Role): string {
  switch (part.type) {
    case 'text':
      return role === 'user' ? `<div class="typed">${escaped(part.text.trim())}</div>` : prose(part.text);
    case 'reasoning':
      return folded('Reasoning', prose(part.text));
    case 'context':
      return folded(`Context: ${escaped(part.label)}`, verbatim(part.text));
    case 'notice':
      return part.text.includes('\n')
        ? folded(escaped(asTitle(part.text)), verbatim(part.text))
        : note(part.text);
    case 'image':
      return image(part);
    case 'plan': {
      const steps = part.steps.map(({ text, status }) => `<li>${STEP_MARKS[status]} ${escaped(text)}</li>`);
      return steps.length === 0 ? prose(part.text) : `<ul class="plan">${steps.join('')}</ul>`;
    }
    case 'tool':
      return call(part);
  }
}

function heading({ session, facts }: Chapter, lead = ''): string {
  const terms = facts.map(([label, value]) => `<dt>${label}</dt><dd>${escaped(value)}</dd>`);
  return `<header><h1>${lead}${escaped(session.title)}</h1><dl>${terms.join('')}</dl></header>\n`;
}

/** One page that loads nothing and runs nothing. */
export function* htmlExport(chapters: readonly Chapter[], footnote: () => string): Iterable<string> {
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(chapters[0]?.session.title ?? '')}</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
`;
  for (const [at, chapter] of chapters.entries()) {
    yield at === 0 ? `${heading(chapter)}<main>\n` : heading(chapter, 'Subagent: ');
    for (const [{ role, time, parts }, speaker] of withSpeakers(chapter.session, chapter.messages)) {
      if (speaker)
        yield `<h2 class="speaker ${role}">${escaped(speaker)} ${time ? `<time datetime="${time}">${timeLabel(time)}</time>` : ''}</h2>\n`;
      for (const part of parts) yield `${renderPart(part, role)}\n`;
    }
  }
  yield `</main>\n<footer>${footnote()}</footer>\n</body>\n</html>\n`;
}
