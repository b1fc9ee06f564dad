"""The tools that the host offers the model."""

from plugsmith.runtime.tools import READ, SHELL, WRITE

TOOLS = (
    *SHELL,
    *WRITE,
    *READ,
    "Agent",
    "AskUserQuestion",
    "CronCreate",
    "CronDelete",
    "CronList",
    "EnterPlanMode",
    "EnterWorktree",
    "ExitPlanMode",
    "ExitWorktree",
    "Glob",
    "ListAgents",
    "ListMcpResourcesTool",
    "LSP",
    "ReadMcpResourceTool",
    "ReportFindings",
    "ScheduleWakeup",
    "SendMessage",
    "Skill",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskOutput",
    "TaskStop",
    "TaskUpdate",
    "TodoWrite",
    "ToolSearch",
    "WebFetch",
    "WebSearch",
    "Workflow",
)


def mcp_prefix(plugin: str, server: str) -> str:
    """How the names of a plugin's own MCP tools begin."""
    return f"mcp__plugin_{plugin}_{server}__"
