"""What must hold when the machine, or a file on it, lets a command down."""
