package io.millrace.bench.loop;

import io.millrace.bench.Job;
import io.millrace.bench.LargeBatches;
import io.millrace.bench.Usage;
import io.millrace.bench.data.Wire;
import io.millrace.bench.workload.MapFilter;
import io.millrace.bench.workload.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/** The measured JVM of the loop: one consumer, one producer, and a commit every 30 seconds and at the end. */
public final class Loop implements Sink {
    private static final Duration COMMIT_EVERY = Duration.ofSeconds(30);
    private static final Map<String, Supplier<Logic>> WORKLOADS = Map.of(
            "map-filter",
            () -> Loop::mapFilter,
            "count",
            CountLogic::new,
            "hopping",
            HoppingLogic::new,
            "session",
            SessionLogic::new,
            "stream-join",
            JoinLogic::new,
            "orders-filter",
            () -> new OrderLogic(OrderLogic::filter),
            "orders-profile",
            () -> new OrderLogic(OrderLogic::profile),
            "orders-rekey",
            () -> new OrderLogic(OrderLogic::revenue),
            "orders-words",
            () -> new OrderLogic(OrderLogic::words),
            "orders-processor",
            () -> new OrderLogic(OrderLogic::bookkeep));

    private static final Map<String, DiskLogic.Step> ON_DISK = Map.of(
            "prefix-scan", DiskLogic::scan, "large-values", DiskLogic::replace, "large-updates", DiskLogic::update);

    private final KafkaProducer<byte[], byte[]> producer;
    private final String changelog;

    private Loop(KafkaProducer<byte[], byte[]> producer, String changelog) {
        this.producer = producer;
        this.changelog = changelog;
    }

    public static boolean runs(String workload) {
        return WORKLOADS.containsKey(workload) || ON_DISK.containsKey(workload);
    }

    public static String changelog(String applicationId) {
        return applicationId + "-loop-changelog";
    }

    public static void main(String[] arguments) throws IOException {
        Job job = Job.accept(arguments);
        var producing = new HashMap<String, Object>(LargeBatches.PRODUCER);
        producing.put("bootstrap.servers", job.bootstrapServers());
        var consuming = new HashMap<String, Object>(LargeBatches.CONSUMER);
        consuming.put("bootstrap.servers", job.bootstrapServers());
        consuming.putAll(Map.of("group.id", job.id(), "enable.auto.commit", false, "auto.offset.reset", "earliest"));

        Usage start = Usage.now();
        try (Logic logic = logic(job.workload(), job.directory());
                var producer = new KafkaProducer<>(producing, new ByteArraySerializer(), new ByteArraySerializer());
                var consumer = new KafkaConsumer<>(consuming, new StringDeserializer(), new StringDeserializer())) {
            new Loop(producer, changelog(job.id())).run(consumer, logic, job.records());
        }
        job.finish(Usage.since(start));
    }

    static Logic logic(String workload, Path directory) {
        DiskLogic.Step step = ON_DISK.get(workload);
        return step != null
                ? new DiskLogic(directory, step)
                : Objects.requireNonNull(WORKLOADS.get(workload)).get();
    }

    private void run(KafkaConsumer<String, String> consumer, Logic logic, int records) {
        consumer.subscribe(List.of(Ports.LEFT, Ports.RIGHT));
        long committedNanos = System.nanoTime();
        int unread = records;
        while (unread > 0) {
            for (var record : consumer.poll(Duration.ofMillis(100))) {
                logic.process(record, this);
                unread--;
            }
            if (unread == 0 || System.nanoTime() - committedNanos > COMMIT_EVERY.toNanos()) {
                logic.flush(this);
                producer.flush();
                consumer.commitSync();
                committedNanos = System.nanoTime();
            }
        }
    }

    private static void mapFilter(ConsumerRecord<String, String> record, Sink sink) {
        String value = MapFilter.shout(record.value());
        if (MapFilter.isLarge(value)) {
            sink.output(Wire.text(record.key()), Wire.text(value));
        }
    }

    @Override
    public void output(byte[] key, byte @Nullable [] value) {
        var unused = producer.send(new ProducerRecord<>(Ports.OUTPUT, key, value));
    }

    @Override
    public void changelog(byte[] key, byte @Nullable [] value) {
        var unused = producer.send(new ProducerRecord<>(changelog, key, value));
    }
}
