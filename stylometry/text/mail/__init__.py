"""What in a mail is not its writer's prose: earlier messages, signatures and notices."""
