package io.millrace.console;

import static io.millrace.console.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Materialized;
import org.junit.jupiter.api.Test;

/** Counts keep growing, so a right answer is never above what has been sent, nor below what any instance said before. */
class HandoverTest {
    private static final int KEYS = 30;

    private final AtomicLongArray sent = new AtomicLongArray(KEYS);
    private final AtomicLongArray seen = new AtomicLongArray(KEYS);
    private final AtomicBoolean over = new AtomicBoolean();

    @Test
    void noAnswerIsWrongAndNoneFailsWhileOneInstanceClosesAndAnotherJoins() {
        try (Rig rig = new Rig(6)) {
            List<KafkaStreams> group = new CopyOnWriteArrayList<>();
            IntStream.range(0, 3).forEach(each -> group.add(rig.start(counting(rig), Map.of())));
            IntStream.range(0, KEYS).forEach(key -> send(rig, key));
            awaitBalance(group);
            group.forEach(this::awaitExactCounts);

            KafkaStreams leaver = group.remove(0);
            AtomicBoolean leaving = new AtomicBoolean();
            CompletableFuture<?> leaversClient = inBackground(() -> ask(leaver, leaving::get));
            List<CompletableFuture<?>> others = new CopyOnWriteArrayList<>();
            try {
                others.add(inBackground(() -> {
                    for (int turn = 0; !over.get(); turn++) {
                        send(rig, turn % KEYS);
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
                    }
                }));
                group.forEach(instance -> others.add(inBackground(() -> ask(instance, over::get))));
                eventually(() -> assertThat(seen.get(KEYS - 1)).isGreaterThan(2));
                leaving.set(true);
                leaversClient.join();

                others.add(inBackground(leaver::close));
                KafkaStreams joiner = rig.start(counting(rig), Map.of());
                group.add(joiner);
                others.add(inBackground(() -> ask(joiner, over::get)));
                awaitBalance(group);
                askForAll(joiner);
            } finally {
                leaving.set(true);
                over.set(true);
            }
            others.forEach(CompletableFuture::join);

            group.forEach(this::awaitExactCounts);
        }
    }

    private static Topology counting(Rig rig) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(rig.input).groupByKey().count(Materialized.as("counts"));
        return builder.build();
    }

    private static CompletableFuture<?> inBackground(Runnable job) {
        return CompletableFuture.runAsync(job, body -> new Thread(body).start());
    }

    private static void awaitBalance(List<KafkaStreams> group) {
        eventually(() -> assertThat(group.stream().map(Rig::activeTasks)).containsExactly(2, 2, 2));
    }

    private static String name(int key) {
        return "user%02d".formatted(key);
    }

    private void send(Rig rig, int key) {
        sent.incrementAndGet(key);
        rig.send(name(key), "point");
    }

    private void awaitExactCounts(KafkaStreams instance) {
        eventually(() -> {
            for (int key = 0; key < KEYS; key++) {
                assertThat(countOf(instance, key)).isEqualTo(sent.get(key));
            }
        });
    }

    private static long countOf(KafkaStreams instance, int key) {
        JsonNode found = Reply.get(instance, "/api/stores/counts/keys/" + name(key) + "?timeoutMs=10000")
                .ok();
        assertThat(found.get("sources")).as("the partitions that were read").hasSize(1);
        return found.get("value").longValue();
    }

    private void ask(KafkaStreams instance, BooleanSupplier done) {
        for (int turn = 0; !done.getAsBoolean(); turn++) {
            int key = turn % KEYS;
            long before = seen.get(key);
            check(key, before, countOf(instance, key));
            if (key == 0) {
                askForAll(instance);
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
        }
    }

    private void askForAll(KafkaStreams instance) {
        long[] before = IntStream.range(0, KEYS).mapToLong(seen::get).toArray();
        JsonNode entries = Reply.get(instance, "/api/stores/counts/range?timeoutMs=10000")
                .ok()
                .get("entries");
        assertThat(entries.findValuesAsText("key"))
                .isEqualTo(IntStream.range(0, KEYS).mapToObj(HandoverTest::name).toList());
        for (int key = 0; key < KEYS; key++) {
            check(key, before[key], entries.get(key).get("value").longValue());
        }
    }

    private void check(int key, long before, long count) {
        assertThat(count).as(name(key)).isBetween(before, sent.get(key));
        seen.accumulateAndGet(key, count, Math::max);
    }
}
