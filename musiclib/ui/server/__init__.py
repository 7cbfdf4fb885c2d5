"""What all visitors share: memory, the queues for heavy work, waiting uploads and sessions."""
