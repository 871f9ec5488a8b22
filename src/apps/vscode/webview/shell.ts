// Runs in the panel: frames the server's page, gives it the editor's theme, and passes messages both ways.
import type { FromPage, ToPage } from '../../client/framing.ts';
import type { FromShell, ToShell } from './messages.ts';

declare function acquireVsCodeApi(): { postMessage(message: FromShell | FromPage): void };

/** The page's tokens, and the editor's that take their place. */
const TOKENS = {
  '--surface': 'editor-background',
  '--surface-sunken': 'sideBar-background',
  '--surface-raised': 'editorWidget-background',
  '--surface-hover': 'list-hoverBackground',
  '--border': 'panel-border',
  '--text': 'editor-foreground',
  '--accent': 'textLink-foreground',
  '--accent-solid': 'button-background',
  '--on-accent': 'button-foreground',
  '--font': 'font-family',
  '--font-mono': 'editor-font-family',
};

const extension = acquireVsCodeApi();
const load = () => extension.postMessage({ type: 'load' });
let frame: HTMLIFrameElement | undefined;

const isDark = () =>
  ['vscode-dark', 'vscode-high-contrast'].includes(document.body.dataset.vscodeThemeKind ?? '');

function tellPage(message: ToPage): void {
  frame?.contentWindow?.postMessage(message, new URL(frame.src).origin);
}

function sendTheme(): void {
  const style = getComputedStyle(document.documentElement);
  const tokens = Object.entries(TOKENS).map(
    ([own, name]) => [own, style.getPropertyValue(`--vscode-${name}`)] as const,
  );
  tellPage({ type: 'theme', isDark: isDark(), tokens: Object.fromEntries(tokens) });
}

const element = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  fields: Partial<HTMLElementTagNameMap[Tag]>,
) => Object.assign(document.createElement(tag), fields);

function receive(message: ToShell | ToPage): void {
  if (message.type === 'frame') {
    const link = Object.assign(new URL(message.link), { search: `theme=${isDark() ? 'dark' : 'light'}` });
    frame = element('iframe', {
      src: link.href,
      title: 'Rethread',
      allow: 'clipboard-read; clipboard-write',
    });
    document.body.replaceChildren(frame);
  } else if (message.type === 'note') {
    frame = undefined;
    document.body.replaceChildren(element('p', { role: 'status', textContent: message.text }));
    if (message.offersRetry)
      document.body.append(element('button', { textContent: 'Start Rethread', onclick: load }));
  } else {
    frame?.focus();
    tellPage(message);
  }
}

addEventListener('message', (event: MessageEvent<unknown>) => {
  if (event.origin === origin) return receive(event.data as ToShell | ToPage);
  if (!frame || event.source !== frame.contentWindow || event.origin !== new URL(frame.src).origin) return;
  sendTheme();
  extension.postMessage(event.data as FromPage);
});
addEventListener('focus', () => frame?.focus());
const themeChanges = new MutationObserver(sendTheme);
for (const node of [document.documentElement, document.body])
  themeChanges.observe(node, { attributes: true });
load();
