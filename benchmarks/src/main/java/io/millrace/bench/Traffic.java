package io.millrace.bench;

import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Sends numbered records to a {@link Relay} at a steady rate, and checks and times its answers. */
final class Traffic implements AutoCloseable {
    private static final Duration ANSWER_WITHIN = Duration.ofMinutes(2);

    private final KafkaProducer<String, String> producer;
    private final KafkaConsumer<String, String> consumer;
    private final long spacingNanos;
    private final int hops;
    private final BitSet answered = new BitSet();
    private final int[] counts = new int[Relay.GROUPS];
    private int sent;

    Traffic(String servers, int perSecond, int partitions, int hops) {
        this.hops = hops;
        spacingNanos = 1_000_000_000 / perSecond;
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", servers, "linger.ms", 0), new StringSerializer(), new StringSerializer());
        consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        servers,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest"),
                new StringDeserializer(),
                new StringDeserializer());
        consumer.assign(IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(Ports.OUTPUT, partition))
                .toList());
    }

    /** Returns the milliseconds to each answer. They count from when its record was due, so a stall hides nothing. */
    double[] exchange(int records) {
        int first = sent;
        sent += records;
        long startNanos = System.nanoTime();
        var sending = CompletableFuture.runAsync(() -> send(first, records, startNanos));
        double[] latenciesMs = new double[records];
        long deadlineNanos = startNanos + records * spacingNanos + ANSWER_WITHIN.toNanos();
        while (answered.nextClearBit(first) < sent) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new BenchException("%,d records got no answer. The engine's log, above, may have the cause."
                        .formatted(sent - answered.cardinality()));
            }
            var answers = consumer.poll(Duration.ofMillis(100));
            long nowNanos = System.nanoTime();
            for (var answer : answers) {
                int index = check(answer.value()) - first;
                latenciesMs[index] = (nowNanos - startNanos - index * spacingNanos) / 1e6;
            }
        }
        sending.join();
        return latenciesMs;
    }

    private void send(int first, int records, long startNanos) {
        for (int index = 0; index < records; index++) {
            long dueNanos = startNanos + index * spacingNanos;
            while (dueNanos - System.nanoTime() > 0) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
            }
            int number = first + index;
            var unused = producer.send(
                    new ProducerRecord<>(Ports.LEFT, Relay.inputKey(number, hops), Integer.toString(number)));
        }
    }

    private int check(String answer) {
        int number = Relay.numberOf(answer);
        int count = ++counts[number % Relay.GROUPS];
        if (answered.get(number) || Relay.countOf(answer) != count) {
            throw new BenchException("Record %d was answered twice, or with a wrong count.".formatted(number));
        }
        answered.set(number);
        return number;
    }

    @Override
    public void close() {
        producer.close();
        consumer.close();
    }
}
