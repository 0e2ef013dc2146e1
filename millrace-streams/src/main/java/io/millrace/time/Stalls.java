package io.millrace.time;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Names in the log, once, each partition that keeps a watermark from moving for over a minute. */
final class Stalls {

    private static final long LONG_MS = 60_000;

    private final Consumer<String> log;
    private final Map<Laggard, Long> sinceMs = new HashMap<>();
    private final Set<Laggard> named = new HashSet<>();

    Stalls(Consumer<String> log) {
        this.log = log;
    }

    void observe(Map<TimeNode, Watermark> watermarks, long nowMs) {
        Set<Laggard> holding = new HashSet<>();
        watermarks.forEach((node, watermark) -> {
            Laggard laggard = watermark.of(node);
            if (!laggard.isNone() && laggard.timeMs() < watermark.furthestMs()) {
                holding.add(laggard);
                long heldMs = nowMs - sinceMs.computeIfAbsent(laggard, first -> nowMs);
                if (heldMs > LONG_MS && named.add(laggard)) {
                    log.accept(
                            "Partition %s has held the event time of %s back for over a minute. It is silent, or its records are not being processed."
                                    .formatted(laggard.name(), node.name));
                }
            }
        });
        sinceMs.keySet().retainAll(holding);
        named.retainAll(holding);
    }
}
