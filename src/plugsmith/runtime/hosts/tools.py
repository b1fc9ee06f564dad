"""Claude Code's tools, grouped by what they do. A guard must watch all the tools of a group."""

SHELL = ("Bash", "PowerShell", "Monitor")
WRITE = ("Write", "Edit", "NotebookEdit")
READ = ("Read", "Grep")
# These read files in order to send them away.
SEND = ("SendUserMessage", "SendUserFile", "SendFile", "Artifact", "Projects")
SCHEDULE = ("CronCreate", "ScheduleWakeup")
