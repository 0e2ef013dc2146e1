package io.millrace.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The times at which a key has gone without a record for a span, unless its last one was a deletion. */
enum Gaps {
    ALL,
    /** Those after a key's last record. */
    LAST,
    /** Those that a further record ends. */
    BETWEEN;

    static List<Subject.Outcome> of(List<Event> sent, long spanMs, String value, Gaps which) {
        List<Subject.Outcome> gaps = new ArrayList<>();
        for (int i = 0; i < sent.size(); i++) {
            Event event = sent.get(i);
            long dueMs = event.timestampMs() + spanMs;
            Optional<Event> next = sent.stream()
                    .skip(i + 1L)
                    .filter(later -> later.key().equals(event.key()))
                    .findFirst();
            boolean counts = next.map(later -> which != LAST && later.timestampMs() >= dueMs)
                    .orElse(which != BETWEEN);
            if (counts && !Subject.deletes(event.value())) {
                gaps.add(new Subject.Outcome(event.key(), value, dueMs));
            }
        }
        return gaps;
    }
}
