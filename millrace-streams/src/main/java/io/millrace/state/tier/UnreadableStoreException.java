package io.millrace.state.tier;

import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/** A store's files are damaged, or were written for another shape or in another format. */
final class UnreadableStoreException extends ProcessorStateException {
    private static final long serialVersionUID = 1L;

    UnreadableStoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
