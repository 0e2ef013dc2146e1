package io.millrace.time;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names in the log, once, each partition that keeps a watermark from moving for over a minute. */
final class Stalls {
    private static final Logger LOG = LoggerFactory.getLogger(Stalls.class);
    private static final long LONG_MS = 60_000;

    private final Map<Laggard, Long> sinceMs = new HashMap<>();
    private final Set<Laggard> named = new HashSet<>();

    void observe(Map<TimeNode, Watermark> watermarks, long nowMs) {
        Set<Laggard> holding = new HashSet<>();
        watermarks.forEach((node, watermark) -> {
            Laggard laggard = watermark.of(node);
            if (!laggard.isNone() && laggard.timeMs() < watermark.furthestMs()) {
                holding.add(laggard);
                long heldMs = nowMs - sinceMs.computeIfAbsent(laggard, first -> nowMs);
                if (heldMs > LONG_MS && named.add(laggard)) {
                    LOG.info(
                            "Partition {} has held the event time of {} back for over a minute. It is silent, or its records are not being processed.",
                            laggard.name(),
                            node.name);
                }
            }
        });
        sinceMs.keySet().retainAll(holding);
        named.retainAll(holding);
    }
}
