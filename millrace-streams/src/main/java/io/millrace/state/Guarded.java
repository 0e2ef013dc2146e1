package io.millrace.state;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.processor.StateStore;

/** A typed store of ours, which hands processors a view that cannot open, commit or close it. */
public interface Guarded {
    /** For the processors of the task that owns the store. */
    StateStore forOwner();

    /** For processors on other threads, as readers of a global store are. It refuses writes too. */
    default StateStore forReaders() {
        return forReaders(IsolationLevel.READ_UNCOMMITTED);
    }

    /** For queries, from any thread. */
    StateStore forReaders(IsolationLevel isolation);
}
