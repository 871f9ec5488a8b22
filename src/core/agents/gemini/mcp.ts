import { mcpServersJson, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = { file: '~/.gemini/settings.json', config: mcpServersJson };
