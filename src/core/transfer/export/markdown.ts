import MarkdownIt from 'markdown-it';
import { markdownText, plain } from '../../base/plain-text.ts';
import { asTitle, type Part } from '../../session/model.ts';
import { callLabel, callSections, imageLabel, type Chapter, timeLabel, withSpeakers } from './wording.ts';

const parser = new MarkdownIt({ html: true });

function fenced(text: string, language = 'text'): string {
  const content = plain(text).trimEnd();
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${content}\n${fence}`;
}

const isActive = ({ type }: { type: string }) => type.startsWith('html_') || type === 'image';
const SENTINEL = 'end';

/** Markdown stays Markdown. A block with HTML or an image, or a fence left open, is shown as its source. */
function prose(source: string): string {
  const text = plain(source);
  const lines = text.split('\n');
  const ranges: [number, number][] = [];
  let block: [number, number] = [0, 0];
  for (const token of parser.parse(`${text}\n\n${SENTINEL}`, {})) {
    if (token.level === 0 && token.map) block = token.map;
    const runsOn = block[0] < lines.length && block[1] > lines.length + 1;
    // An image may refer to a link that another message defines.
    const isRisky =
      isActive(token) ||
      token.children?.some(
        (child) => isActive(child) || (child.type === 'text' && child.content.includes('![')),
      );
    if ((runsOn || isRisky) && ranges.at(-1) !== block) ranges.push(block);
  }
  for (const [start, end] of ranges.reverse())
    lines.splice(start, end - start, '', fenced(lines.slice(start, end).join('\n')), '');
  return lines.join('\n').replace(/^\n+/, '').trimEnd();
}

const folded = (summary: string, body: string) =>
  `<details>\n<summary>${parser.utils.escapeHtml(asTitle(plain(summary)))}</summary>\n\n${body}\n\n</details>`;

function renderPart(part: Part): string {
  switch (part.type) {
    case 'text':
      return prose(part.text);
    case 'reasoning':
      return folded('Reasoning', prose(part.text));
    case 'context':
      return folded(`Context: ${part.label}`, fenced(part.text));
    case 'notice':
      return part.text.includes('\n')
        ? folded(part.text, fenced(part.text))
        : `> _${markdownText(part.text).trim()}_`;
    case 'image':
      return `_${markdownText(imageLabel(part))}_`;
    case 'plan':
      return part.steps.length === 0
        ? prose(part.text)
        : part.steps
            .map(({ text, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${markdownText(text)}`)
            .join('\n');
    case 'tool': {
      const sections = callSections(part).map(([kind, text]) =>
        fenced(text, kind === 'diff' ? kind : 'text'),
      );
      return folded(`${part.name}: ${callLabel(part)}`, sections.join('\n\n'));
    }
  }
}

export function* markdownExport(chapters: readonly Chapter[], footnote: () => string): Iterable<string> {
  for (const [at, { session, facts, messages }] of chapters.entries()) {
    const lines = facts.map(([label, value]) => `- **${label}:** ${markdownText(value)}\n`);
    yield `${at > 0 ? '\n# Subagent: ' : '# '}${markdownText(session.title)}\n\n${lines.join('')}`;
    for (const [message, speaker] of withSpeakers(session, messages)) {
      if (speaker)
        yield `\n## ${markdownText(speaker)}${message.time ? ` · ${timeLabel(message.time)}` : ''}\n`;
      for (const part of message.parts) yield `\n${renderPart(part)}\n`;
    }
  }
  yield `\n---\n\n${footnote()}\n`;
}
