package io.millrace.task;

import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.DoubleDeserializer;
import org.apache.kafka.common.serialization.FloatDeserializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.ShortDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** A sample of the keys that one input partition has lately brought. It takes up to 80 KB. */
final class RecentKeys {
    private static final int MAX_SAMPLES = 256;

    /** A longer key counts as a record, and is never named. */
    private static final int MAX_KEY_BYTES = 256;

    private static final int SAMPLES_AT_ONCE = 8;

    /** How many of the first queued records a sample is drawn from. */
    private static final int REACH = 512;

    private static final long MAX_AGE_MS = 30_000;

    // Below these, a share says little.
    private static final int MIN_SAMPLES = 32;
    private static final int MIN_HITS = 4;
    private static final double MIN_SHARE = 0.05;

    private static final int MAX_NAMED = 3;
    private static final int MAX_CHARS = 100;

    private static final Set<Class<?>> NUMBERS = Set.of(
            DoubleDeserializer.class,
            FloatDeserializer.class,
            IntegerDeserializer.class,
            LongDeserializer.class,
            ShortDeserializer.class);

    private record Sample(long atMs, @Nullable Bytes key) {}

    private final InputQueue<?, ?> queue;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private long sampledOffset = -1;

    RecentKeys(InputQueue<?, ?> queue) {
        this.queue = queue;
    }

    void sample(long nowMs) {
        if (queue.size() == 0 || queue.offset() == sampledOffset) {
            return;
        }
        sampledOffset = queue.offset();
        Iterator<ConsumerRecord<byte[], byte[]>> records = queue.queued();
        int wanted = SAMPLES_AT_ONCE;
        // Each record is as likely as any other. A fixed stride could fall in step with the producer's order.
        for (int left = Math.min(REACH, queue.size()); left > 0 && wanted > 0; left--) {
            ConsumerRecord<byte[], byte[]> record = records.next();
            if (ThreadLocalRandom.current().nextInt(left) < wanted) {
                wanted--;
                byte[] key = record.key();
                if (samples.size() == MAX_SAMPLES) {
                    samples.removeFirst();
                }
                samples.add(
                        new Sample(nowMs, key == null || key.length > MAX_KEY_BYTES ? null : Bytes.wrap(key.clone())));
            }
        }
    }

    List<FrequentKey> frequent(long nowMs) {
        samples.removeIf(sample -> nowMs - sample.atMs() > MAX_AGE_MS);
        if (samples.size() < MIN_SAMPLES) {
            return List.of();
        }
        Map<Bytes, Double> shares = new HashMap<>();
        for (Sample sample : samples) {
            if (sample.key() != null) {
                shares.merge(sample.key(), 1.0 / samples.size(), Double::sum);
            }
        }
        return shares.entrySet().stream()
                .filter(key -> key.getValue() >= Math.max(MIN_SHARE, (MIN_HITS - 0.5) / samples.size()))
                .sorted(Map.Entry.<Bytes, Double>comparingByValue().reversed())
                .limit(MAX_NAMED)
                .map(key -> new FrequentKey(
                        queue.partition.topic(),
                        queue.partition.partition(),
                        shortened(text(key.getKey().get(), queue.keyDeserializer())),
                        key.getValue()))
                .toList();
    }

    /**
     * Runs none of the application's code. Its deserializer may keep state, or reuse the object that is the key of the
     * queue's head, and the {@code toString} of its keys may never have been called.
     */
    static String text(byte[] key, Deserializer<?> deserializer) {
        if (NUMBERS.contains(deserializer.getClass())) {
            try {
                return String.valueOf(deserializer.deserialize("", key));
            } catch (SerializationException e) {
                // The record itself will bring the failure to the application's handler.
            }
        }
        String plain = new String(key, StandardCharsets.UTF_8);
        boolean printable = plain.chars().noneMatch(c -> Character.isISOControl(c) || c == 0xFFFD);
        return printable ? plain : Base64.getEncoder().encodeToString(key);
    }

    private static String shortened(String text) {
        return text.codePointCount(0, text.length()) <= MAX_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX_CHARS)) + "…";
    }
}
