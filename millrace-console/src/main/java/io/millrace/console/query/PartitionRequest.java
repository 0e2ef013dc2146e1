package io.millrace.console.query;

import io.millrace.console.http.Json;
import io.millrace.spi.Replicas;
import io.millrace.state.Rows;
import io.millrace.state.query.StoreSource;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;

/**
 * What one instance is asked to read from its own replicas. It never passes a request on.
 *
 * @param waitMs how long it may wait for the brokers
 */
record PartitionRequest(
        Question question,
        @Nullable Place after,
        long limit,
        List<Integer> partitions,
        boolean standby,
        @Nullable Long maxLag,
        boolean count,
        long waitMs) {
    /** The number is the version of errands and their reports. The second has order and count, which the first would ignore. */
    static final List<String> PATHS = List.of("/internal/v1/rows", "/internal/v2/rows");

    /** How long an instance may count for. */
    private static final long COUNT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    static final String PARAMETER = "errand";

    /**
     * What came of an errand.
     *
     * @param missing why each of the other partitions was not read
     * @param unsupported why the store cannot answer at all, if so
     */
    record Report(
            Head.Rows head,
            List<Answer.Source> sources,
            Map<Integer, String> missing,
            @Nullable String unsupported,
            @Nullable Count count) {}

    private record Read(Head.Rows head, Count count) {}

    PartitionRequest {
        // Whoever has the token can send one, so it has the bounds of a client's request.
        limit = Math.max(1, Math.min(limit, Options.MAX_LIMIT));
        waitMs = Math.min(waitMs, Options.MAX_TIMEOUT_MS);
        partitions = partitions.stream().distinct().toList();
    }

    static PartitionRequest of(String parameter) {
        return Json.read(Base64.getUrlDecoder().decode(parameter), PartitionRequest.class);
    }

    String url() {
        return PATHS.get(count || question.descending() ? 1 : 0) + "?" + PARAMETER + "="
                + Base64.getUrlEncoder().withoutPadding().encodeToString(Json.write(this));
    }

    Report run(Replicas replicas, String instance) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMs);
        long countUntilNanos = System.nanoTime() + COUNT_NANOS;
        Count counted = Count.NONE;
        Head head = new Head(limit, question.order());
        List<Answer.Source> sources = new ArrayList<>();
        Map<Integer, String> missing = new HashMap<>();
        for (int partition : partitions) {
            Function<Rows<?>, Read> lookup = rows -> new Read(
                    Lookup.read(rows, question, after, limit, partition),
                    count ? Lookup.count(rows, question, countUntilNanos) : Count.NONE);
            try {
                Replicas.Reading<Read> reading = standby
                        ? replicas.fromAny(question.store(), partition, maxLag, deadlineNanos, lookup)
                        : replicas.fromOwner(question.store(), partition, deadlineNanos, lookup);
                head.add(reading.result().head());
                counted = counted.plus(reading.result().count());
                sources.add(new Answer.Source(partition, instance, roleOf(reading), reading.lag()));
            } catch (InvalidStateStoreException e) {
                missing.put(partition, String.valueOf(e.getMessage()));
            } catch (UnsupportedOperationException e) {
                return new Report(head.rows(), sources, missing, String.valueOf(e.getMessage()), counted);
            }
        }
        return new Report(head.rows(), sources, missing, null, counted);
    }

    private static String roleOf(Replicas.Reading<?> reading) {
        return reading.role() == StoreSource.Role.ACTIVE && !reading.confirmed()
                ? "unconfirmed"
                : reading.role().name().toLowerCase(Locale.ROOT);
    }
}
