package io.millrace.group;

import java.util.Comparator;
import java.util.Map;
import java.util.UUID;

/**
 * One process, from its start to its end.
 *
 * @param process lasts as long as the state directory, and is copied with it
 * @param startedMs decides which of two runs with one id keeps it
 * @param nonce tells runs apart that started together
 * @param endpoint its {@code application.server}, or empty
 * @param rack its {@code client.rack}, or empty
 */
public record ProcessRun(
        UUID process, long startedMs, long nonce, String endpoint, String rack, Map<String, String> tags) {
    static final Comparator<ProcessRun> OLDEST_FIRST =
            Comparator.comparingLong(ProcessRun::startedMs).thenComparingLong(ProcessRun::nonce);
}
