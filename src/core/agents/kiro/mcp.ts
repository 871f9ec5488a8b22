import { mcpServersJson, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = { file: '~/.kiro/settings/mcp.json', config: mcpServersJson };
