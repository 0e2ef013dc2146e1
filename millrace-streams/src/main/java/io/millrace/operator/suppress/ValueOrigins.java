package io.millrace.operator.suppress;

import io.millrace.operator.BufferEntry;
import io.millrace.state.Row;
import io.millrace.state.typed.ValueLayout;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * The headers with which a buffered entry's earlier values were serialized, where a store format gives each value its
 * own. They travel as headers of the entry's changelog record.
 */
final class ValueOrigins {
    private static final String PRIOR = "vh.prior";
    private static final String OLD = "vh.old";
    private static final ValueLayout LAYOUT = new ValueLayout(true, true);
    private static final byte[] NO_BYTES = {};

    private ValueOrigins() {}

    /** Describes an entry's old value, which was the latest at that time. */
    static Header ofOld(Headers headers, long timestampMs) {
        return new RecordHeader(OLD, LAYOUT.pack(NO_BYTES, timestampMs, headers.toArray()));
    }

    /** Describes the row's prior value, which at first is also its old one. Null if it has no headers of its own. */
    static @Nullable Header ofPrior(Row row, BufferEntry entry) {
        Headers described = new RecordHeaders(row.headers());
        Header origin = described.lastHeader(described.lastHeader(PRIOR) == null ? OLD : PRIOR);
        return origin == null || entry.priorValue() == null ? null : new RecordHeader(PRIOR, origin.value());
    }

    /** The headers with which to read the row's prior value. */
    static Headers priorHeaders(Row row, BufferEntry entry) {
        Header origin = ofPrior(row, entry);
        return origin == null
                ? entry.input().headers()
                : new RecordHeaders(
                        LAYOUT.unpack(NO_BYTES, 0, 0, origin.value()).headers());
    }
}
