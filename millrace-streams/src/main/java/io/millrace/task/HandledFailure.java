package io.millrace.task;

import org.apache.kafka.streams.errors.StreamsException;

/** Carries a failure that has been judged up through the nodes above, so that no handler is asked about it again. */
final class HandledFailure extends StreamsException {
    private static final long serialVersionUID = 1L;

    final RuntimeException failure;

    HandledFailure(RuntimeException failure) {
        super(failure.getMessage(), failure);
        this.failure = failure;
    }
}
