"""The tools that the host offers the model."""

from plugsmith.runtime.hosts.tools import READ, SEND, SHELL, WRITE

TOOLS = (
    *SHELL,
    *WRITE,
    *READ,
    *SEND,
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

# The host still understands the former name of each of these tools.
FORMER_NAMES = {"Task": "Agent"}
ACCEPTED_TOOL_NAMES = (*TOOLS, *FORMER_NAMES)
# Older builds had these tools, and people still name them.
RETIRED = (
    "BashOutput",
    "KillBash",
    "KillShell",
    "LS",
    "MultiEdit",
    "NotebookRead",
    "SlashCommand",
    "TeamCreate",
    "TeamDelete",
    "TodoRead",
)

# The main fields of `tool_input`.
INPUT_FIELDS = {
    **dict.fromkeys(SHELL, ("command",)),
    "Read": ("file_path",),
    "Write": ("file_path", "content"),
    "Edit": ("file_path", "old_string", "new_string"),
    "NotebookEdit": ("notebook_path", "new_source"),
    "Grep": ("pattern", "path", "glob"),
    "Glob": ("pattern", "path"),
    "Agent": ("subagent_type", "prompt"),
    "WebFetch": ("url",),
    "Skill": ("skill", "args"),
}
# For each tool that changes a file, the field with the new text and the field with the path.
TEXT_FIELDS = {tool: INPUT_FIELDS[tool][-1] for tool in WRITE}
PATH_FIELDS = {tool: INPUT_FIELDS[tool][0] for tool in WRITE}


def mcp_prefix(plugin: str, server: str) -> str:
    """How the names of a plugin's own MCP tools begin."""
    return f"mcp__plugin_{plugin}_{server}__"
