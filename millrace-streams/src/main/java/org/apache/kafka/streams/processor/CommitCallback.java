package org.apache.kafka.streams.processor;

import java.io.IOException;
import org.apache.kafka.common.annotation.InterfaceStability;

/** Tells a store that its task has committed. */
@InterfaceStability.Evolving
@FunctionalInterface
public interface CommitCallback {
    void onCommit() throws IOException;
}
