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
 * What one instance is asked to read from its own copies. It never passes a request on.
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
        long waitMs) {
    /** The number is the version of errands and their reports. */
    static final String PATH = "/internal/v1/rows";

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
            @Nullable String unsupported) {}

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
        return PATH + "?" + PARAMETER + "="
                + Base64.getUrlEncoder().withoutPadding().encodeToString(Json.write(this));
    }

    Report run(Replicas copies, String instance) {
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMs);
        Head head = new Head(limit);
        List<Answer.Source> sources = new ArrayList<>();
        Map<Integer, String> missing = new HashMap<>();
        for (int partition : partitions) {
            Function<Rows<?>, Head.Rows> lookup = rows -> Lookup.read(rows, question, after, limit, partition);
            try {
                Replicas.Reading<Head.Rows> reading = standby
                        ? copies.fromAny(question.store(), partition, maxLag, deadlineNanos, lookup)
                        : copies.fromOwner(question.store(), partition, deadlineNanos, lookup);
                head.add(reading.result());
                sources.add(new Answer.Source(partition, instance, roleOf(reading), reading.lag()));
            } catch (InvalidStateStoreException e) {
                missing.put(partition, String.valueOf(e.getMessage()));
            } catch (UnsupportedOperationException e) {
                return new Report(head.rows(), sources, missing, String.valueOf(e.getMessage()));
            }
        }
        return new Report(head.rows(), sources, missing, null);
    }

    private static String roleOf(Replicas.Reading<?> reading) {
        return reading.role() == StoreSource.Role.ACTIVE && !reading.confirmed()
                ? "unconfirmed"
                : reading.role().name().toLowerCase(Locale.ROOT);
    }
}
