const START = Date.UTC(2026, 1, 10, 12);

export const textBlock = (text: string) => ({ type: 'text', text });

export const clinePrompt = (text: string) => ({
  role: 'user',
  content: [textBlock(`<user_input mode="act">${text}</user_input>`)],
});

export const clineReply = (...content: (string | object)[]) => ({
  role: 'assistant',
  content: content.map((block) => (typeof block === 'string' ? textBlock(block) : block)),
});

const timed = (messages: object[]) => messages.map((message, at) => ({ ts: START + at * 1000, ...message }));

export const clineSession = (id: string, messages: object[], manifest = {}) => ({
  [`.cline/data/sessions/${id}/${id}.json`]: {
    session_id: id,
    source: 'cli',
    interactive: true,
    ...manifest,
  },
  [`.cline/data/sessions/${id}/${id}.messages.json`]: { version: 1, messages: timed(messages) },
});

export function clineStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `${START + n}_abcde`;
  const messages = texts.map((text, at) => (at % 2 === 0 ? clinePrompt(text) : clineReply(text)));
  return { id, files: clineSession(id, messages, { cwd }) };
}

export const environment = (cwd = '/home/dev/shop', more = '') =>
  textBlock(
    `<environment_details>\n${more}# Current Workspace Directory (${cwd}) Files\na.ts\n</environment_details>`,
  );

/** A user's message in an old task. */
export const taskRequest = (texts: (string | object)[], details = environment()) => ({
  role: 'user',
  content: [...clineReply(...texts).content, details],
});

export const taskFolder = (extension: string, id: string, editor = '.config/Code') =>
  `${editor}/User/globalStorage/${extension}/tasks/${id}`;

export const taskFiles = (folder: string, sent: object[], shown: object[] = []) => ({
  [`${folder}/api_conversation_history.json`]: JSON.stringify(sent),
  [`${folder}/ui_messages.json`]: JSON.stringify(shown),
});

export function rooStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `task-${n}`;
  const sent = texts.map((text, at) =>
    at % 2 === 0
      ? taskRequest([`<user_message>\n${text}\n</user_message>`], environment(cwd))
      : clineReply(text),
  );
  return { id, files: taskFiles(taskFolder('rooveterinaryinc.roo-cline', id), timed(sent)) };
}
