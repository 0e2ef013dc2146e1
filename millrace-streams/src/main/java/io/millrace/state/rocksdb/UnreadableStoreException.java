package io.millrace.state.rocksdb;

import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;

/** A store's files are damaged, or were written for another shape or in another format. */
public class UnreadableStoreException extends ProcessorStateException {
    private static final long serialVersionUID = 1L;

    public UnreadableStoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
