package io.millrace.compat;

import org.apache.kafka.streams.processor.RecordContext;

/** What the old context tells a store about its task, and the present one does not. */
public interface OldStoreHost {
    /** The record or the punctuation under way. */
    RecordContext input();

    /** The wall clock as the task has last read it, and 0 before it runs. */
    long currentSystemTimeMs();

    /** Negative until it is known. */
    long currentStreamTimeMs();

    /** Asks for a commit. */
    void commit();
}
