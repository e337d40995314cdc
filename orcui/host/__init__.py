"""The machine: tmux, processes, files and notifications."""
