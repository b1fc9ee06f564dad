"""The host's tools by what they do. A guard that watches one of a kind must watch them all."""

SHELL = ("Bash", "PowerShell", "Monitor")
WRITE = ("Write", "Edit", "NotebookEdit")
READ = ("Read", "Grep")
SEND = ("SendUserMessage", "SendUserFile", "SendFile", "Artifact", "Projects")  # they read files to send them away
SCHEDULE = ("CronCreate", "ScheduleWakeup")
