package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.StringJoiner;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.AggregationWithHeaders;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.VersionedRecord;
import org.jspecify.annotations.Nullable;

/** Keys, values and bytes as text that does not depend on the engine. */
final class Text {
    private Text() {}

    static String of(@Nullable Object item) {
        if (item == null || item instanceof String || item instanceof MutableText || item instanceof Number) {
            return String.valueOf(item);
        } else if (item instanceof byte[] bytes) {
            return new String(bytes, UTF_8);
        } else if (item instanceof Windowed<?> key) {
            return of(key.key()) + "[" + key.window().start() + ","
                    + key.window().end() + "]";
        } else if (item instanceof KeyValue<?, ?> pair) {
            return of(pair.key) + "=" + of(pair.value);
        } else if (item instanceof Headers headers) {
            StringJoiner text = new StringJoiner(",", "{", "}");
            for (Header header : headers) {
                text.add(header.key() + "=" + exactly(header.value()));
            }
            return text.toString();
        } else if (item instanceof ValueAndTimestamp<?> stored) {
            return of(stored.value()) + "@" + stored.timestamp();
        } else if (item instanceof ValueTimestampHeaders<?> stored) {
            return of(stored.value()) + "@" + stored.timestamp() + of(stored.headers());
        } else if (item instanceof AggregationWithHeaders<?> stored) {
            return of(stored.aggregation()) + of(stored.headers());
        } else if (item instanceof VersionedRecord<?> version) {
            return of(version.value()) + "@" + version.timestamp() + ".."
                    + of(version.validTo().orElse(null));
        }
        throw new IllegalArgumentException(
                "User code was handed a " + item.getClass().getName());
    }

    /** Different bytes give different text: printable ASCII stands for itself, and the rest is escaped in hex. */
    static String exactly(byte @Nullable [] bytes) {
        if (bytes == null) {
            return "null";
        }
        StringBuilder text = new StringBuilder("'");
        for (byte b : bytes) {
            if (b >= ' ' && b <= '~' && b != '\\' && b != '\'') {
                text.append((char) b);
            } else {
                text.append('\\').append(Character.forDigit((b >> 4) & 15, 16)).append(Character.forDigit(b & 15, 16));
            }
        }
        return text.append('\'').toString();
    }
}
