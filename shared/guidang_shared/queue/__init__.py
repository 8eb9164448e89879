"""What lives in Redis: Celery queues, lots in flight, heartbeats. All of it can be rebuilt."""
