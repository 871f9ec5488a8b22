/** A message of parts, where a string is a text part. */
export const message = (id, role, ...parts) => ({
  id,
  role,
  parts: parts.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)),
});

export const shellCall = (command, output, isError?) => ({
  type: 'tool',
  name: 'Bash',
  input: { command },
  output,
  isError,
});

export const editCall = (path, isError?) => ({
  type: 'tool',
  name: 'Edit',
  files: [{ path, action: 'edit' }],
  isError,
});

export const notice = (kind, text = '') => ({ type: 'notice', kind, text });
