"""What two cores can show about many."""
