package io.millrace.kafka;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the bytes of a consumer's polls. The consumer counts only records, and a compressed fetch may hold a thousand
 * times its size. So this is its deserializer: past the bound it keeps nothing, and has those records fetched again.
 */
final class PollLimit implements Deserializer<byte[]> {
    private static final byte[] LEFT_OUT = new byte[0];

    /** The key and value of the first record are always kept, so that a record of any size gets through. */
    private static final int ALWAYS_KEPT = 2;

    private final @Nullable Function<Map<String, Object>, Consumer<byte[], byte[]>> supplier;
    private final LongSupplier maxBytes;
    private final Set<TopicPartition> stopped = new HashSet<>();
    private @Nullable Consumer<byte[], byte[]> consumer;
    private long wantedBytes = Long.MAX_VALUE;
    private long allowedBytes;
    private long keptBytes;
    private int kept;
    private boolean ending;
    private boolean overflowed;

    /** @param supplier the application's own, which chooses the deserializers and so rules the bound out */
    PollLimit(@Nullable Function<Map<String, Object>, Consumer<byte[], byte[]>> supplier, LongSupplier maxBytes) {
        this.supplier = supplier;
        this.maxBytes = maxBytes;
    }

    /** Creates the one consumer that it polls. */
    Consumer<byte[], byte[]> connect(Map<String, Object> settings) {
        consumer = supplier == null ? new KafkaConsumer<>(settings, this, this) : supplier.apply(settings);
        return consumer;
    }

    private Consumer<byte[], byte[]> consumer() {
        return Objects.requireNonNull(consumer);
    }

    /** See {@link GroupReader#endPollsAfter}. Nothing is dropped for it. */
    void endAfter(long bytes) {
        wantedBytes = bytes;
    }

    List<Fetched> poll(long timeoutMs) {
        allowedBytes = maxBytes.getAsLong();
        keptBytes = 0;
        ending = false;
        kept = 0;
        overflowed = false;
        try {
            List<Fetched> all = Fetched.of(consumer().poll(Duration.ofMillis(timeoutMs)));
            return overflowed ? rewind(all) : all;
        } finally {
            if (!stopped.isEmpty()) {
                consumer().resume(stopped);
                stopped.clear();
            }
        }
    }

    private List<Fetched> rewind(List<Fetched> all) {
        List<Fetched> whole = new ArrayList<>();
        for (Fetched part : all) {
            int count =
                    (int) part.records().stream().takeWhile(PollLimit::isWhole).count();
            Fetched first = part.first(count);
            if (count < part.records().size()) {
                consumer().seek(part.partition(), first.next());
            }
            whole.add(first);
        }
        return whole;
    }

    private static boolean isWhole(ConsumerRecord<byte[], byte[]> record) {
        return record.key() != LEFT_OUT && record.value() != LEFT_OUT;
    }

    @Override
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
        if (keptBytes > allowedBytes && kept >= ALWAYS_KEPT) {
            return leaveOut(headers);
        }
        byte[] bytes = new byte[data.remaining()];
        data.get(data.position(), bytes);
        keptBytes += bytes.length + Fetched.bytesOf(headers);
        kept++;
        if (keptBytes > wantedBytes) {
            end();
        }
        return bytes;
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
        return data;
    }

    private byte[] leaveOut(Headers headers) {
        // A header refers to all the bytes of its record.
        for (Header header : headers.toArray()) {
            headers.remove(header.key());
        }
        overflowed = true;
        end();
        return LEFT_OUT;
    }

    /**
     * Ends the poll with this partition. The others keep what was fetched for them, and their turn. No fetch goes out
     * either: it would include partitions that are about to be paused, and each of those keeps all of it on the heap.
     */
    private void end() {
        if (!ending) {
            ending = true;
            stopped.addAll(consumer().assignment());
            stopped.removeAll(consumer().paused());
            consumer().pause(stopped);
        }
    }
}
