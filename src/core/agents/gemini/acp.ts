import type { Acp } from '../acp.ts';

const POLICY = `[[rule]]
toolName = "*"
decision = "deny"
priority = 998

[[rule]]
toolName = ["read_file", "list_directory", "glob", "grep_search", "mcp_rethread_*"]
decision = "allow"
priority = 999
`;

export const acp: Acp = {
  args: ['--acp'],
  signIn: 'gemini',
  hasNoList: true,
  readOnly: {
    file: { name: 'read-only.toml', content: POLICY },
    // The first outranks the user's own rules, but is ignored on a machine that has an administrator's.
    args: (file) => ['--admin-policy', file, '--policy', file],
  },
};
