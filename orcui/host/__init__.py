"""The machine: tmux, processes, git, commands and files."""
