// The kinds of record that the reader knows and has no use for: bookkeeping, and second copies of what it reads.
import { nameSet } from '../toolkit/parts.ts';

export const IGNORED_ROWS = nameSet(
  `dynamic_tools_updated id_allocation inter_agent_communication_metadata security_risk_score world_state`,
);

export const IGNORED_ITEMS = nameSet(
  `additional_tools compaction compaction_summary context_compaction ghost_snapshot CollabAgentToolCall ContextCompaction
  DynamicToolCall EnteredReviewMode ExitedReviewMode Extension HookPrompt ImageGeneration ImageView Sleep WebSearch
  CommandExecution FileChange McpToolCall`,
);

const EVENTS = nameSet(
  `agent_reasoning_section_break context_compacted dynamic_tool_call_request dynamic_tool_call_response
  entered_review_mode exited_review_mode guardian_assessment item_started plan_update sub_agent_activity
  thread_goal_updated thread_settings_applied turn_diff undo_completed view_image_tool_call warning`,
);

/** Each kind of tool call has events for its start and its end. */
export const isIgnoredEvent = (type: unknown): boolean =>
  EVENTS.has(type) || (typeof type === 'string' && /_(?:begin|end)$/.test(type));
