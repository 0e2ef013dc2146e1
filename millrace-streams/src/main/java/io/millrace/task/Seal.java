package io.millrace.task;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.state.StateChanges;

/** What one commit of a task must make durable, beside what it has sent to its {@link Outbox}. Immutable, so any thread may commit it. */
public record Seal(TaskProgress progress, StateChanges changes) {}
