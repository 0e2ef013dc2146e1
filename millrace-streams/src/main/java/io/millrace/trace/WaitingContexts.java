package io.millrace.trace;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/**
 * The trace contexts of records that wait in a store whose format has no room for headers. They are on the heap only, and
 * past {@link #MAX_BYTES} the oldest are forgotten.
 */
public final class WaitingContexts {
    private static final int MAX_BYTES = 1 << 20;

    /** The objects around a key or a header. */
    private static final long OBJECT_BYTES = 128;

    private final List<String> names;
    private final Map<Place, List<Header>> contexts = new LinkedHashMap<>();
    private long bytes;

    /** A row holds a list of records. */
    private record Place(ByteBuffer rowKey, int index) {}

    public WaitingContexts(Tracer tracer) {
        this.names = tracer.headerNames();
    }

    public void keep(byte[] rowKey, int index, Headers headers) {
        Place place = new Place(ByteBuffer.wrap(rowKey), index);
        remove(place);
        List<Header> context =
                names.stream().map(headers::lastHeader).filter(Objects::nonNull).toList();
        if (context.isEmpty()) {
            return;
        }
        contexts.put(place, context);
        bytes += bytesOf(place, context);
        for (Iterator<Map.Entry<Place, List<Header>>> all = contexts.entrySet().iterator(); bytes > MAX_BYTES; ) {
            Map.Entry<Place, List<Header>> oldest = all.next();
            bytes -= bytesOf(oldest.getKey(), oldest.getValue());
            all.remove();
        }
    }

    /** Returns a copy of the headers with the record's context in place of theirs, or themselves if that is not known. */
    public Headers take(byte[] rowKey, int index, Headers headers) {
        List<Header> context = remove(new Place(ByteBuffer.wrap(rowKey), index));
        if (context.isEmpty()) {
            return headers;
        }
        Headers own = new RecordHeaders(headers.toArray());
        names.forEach(own::remove);
        context.forEach(own::add);
        return own;
    }

    /** Forgets the first records of a row. */
    public void forget(byte[] rowKey, int count) {
        for (int index = 0; index < count; index++) {
            remove(new Place(ByteBuffer.wrap(rowKey), index));
        }
    }

    private List<Header> remove(Place place) {
        List<Header> context = contexts.remove(place);
        if (context == null) {
            return List.of();
        }
        bytes -= bytesOf(place, context);
        return context;
    }

    private static long bytesOf(Place place, List<Header> context) {
        long size = OBJECT_BYTES + place.rowKey().remaining();
        for (Header header : context) {
            size += OBJECT_BYTES + (header.value() == null ? 0 : header.value().length);
        }
        return size;
    }
}
