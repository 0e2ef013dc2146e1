package io.millrace.conformance.interpreter;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueIterator;

/** Reads store iterators, keeping as much of their order as the API defines. */
final class Scans {
    private Scans() {}

    static <K, V> List<KeyValue<K, V>> drain(KeyValueIterator<K, V> iterator) {
        List<KeyValue<K, V>> entries = new ArrayList<>();
        try (iterator) {
            while (iterator.hasNext()) {
                String peeked = Text.of(iterator.peekNextKey());
                KeyValue<K, V> entry = iterator.next();
                if (!peeked.equals(Text.of(entry.key))) {
                    throw new IllegalStateException("peekNextKey() and next() disagree");
                }
                entries.add(entry);
            }
        }
        return entries;
    }

    /** Windows are ordered within a key. Between keys, the peer's own stores disagree. */
    static <K, V> List<KeyValue<Windowed<K>, V>> byKey(KeyValueIterator<Windowed<K>, V> iterator) {
        List<KeyValue<Windowed<K>, V>> entries = drain(iterator);
        entries.sort(Comparator.comparing(entry -> Text.of(entry.key.key())));
        return entries;
    }

    static String text(List<? extends KeyValue<?, ?>> entries) {
        return entries.stream().map(Text::of).toList().toString();
    }
}
