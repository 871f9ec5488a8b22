import { mcpServersToml, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = { file: '~/.grok/config.toml', config: mcpServersToml };
