package io.millrace.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task or standby of an instance.
 *
 * @param lag the offsets that it has yet to get through, if known: of its inputs if it runs, and else of its changelogs
 * @param restored the changelog offsets that its stores have reached, added up
 * @param cachedBytes the updates that its caches hold back
 */
public record TaskStatus(
        String id,
        int subtopology,
        String thread,
        Role role,
        List<String> inputs,
        @Nullable Long lag,
        long restored,
        long cachedBytes) {

    public enum Role {
        RUNNING,
        RESTORING,
        STANDBY
    }
}
